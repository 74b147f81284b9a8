"""Checking a base IRI by the grammar of RFC 3987. rdflib writes any string that it is given."""

import re
from ipaddress import IPv6Address

from ..errors import RelvalError

BASE_IRI = "urn:spacy-relval:"
_PLAIN = r"(?:[A-Za-z0-9._~!$&'()*+,;=\xa0-\uffef\U00010000-\U000dffff-]|%[0-9A-Fa-f]{2})"
_IRI = re.compile(
    rf"""[A-Za-z][A-Za-z0-9+.-]*:
    (?: // (?:(?:{_PLAIN}|:)*@)? (?:\[(?P<address>[0-9A-Fa-f:.]+)\]|{_PLAIN}*) (?::[0-9]*)?
           (?=[/?\#])
      | (?!//) )
    (?:{_PLAIN}|[:@/?])* (?:\#(?:{_PLAIN}|[:@/?])*)?""",
    re.VERBOSE,
)


def check_base_iri(iri: str) -> None:
    if not (_is_iri(iri) and iri.endswith(("/", "#", ":"))):
        raise RelvalError(
            f"The base IRI is {iri!r}, but must be a valid, absolute IRI that ends in '/', '#' or "
            "':', such as https://example.org/buildings/"
        )


def _is_iri(text: str) -> bool:
    match = _IRI.fullmatch(text)
    if match is None or not text.isprintable():
        return False
    try:
        IPv6Address(match["address"] or "::")
    except ValueError:
        return False
    return True
