"""Where mentions come from."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import registry

from ...errors import RelvalError
from ...gold import unique_mentions

MentionGetter = Callable[[Doc], Iterable[Span]]
MentionSource = str | Mapping[str, Any] | MentionGetter
_KNOWN_PACKAGES = {"spacy", "spacy_relval", "spacy_transformers", "spacy_curated_transformers"}


def mention_getter(source: MentionSource) -> MentionGetter:
    """`source`: "ents", "noun_chunks", a span group's key, a function, or a registry block."""
    if callable(source):
        return source
    if isinstance(source, Mapping):
        return registry.resolve({"mentions": dict(source)})["mentions"]
    if not isinstance(source, str):
        raise RelvalError(
            f"mentions is {source!r}, but must be 'ents', 'noun_chunks', "
            "the key of a span group, or a registered function"
        )
    if source in ("ents", "noun_chunks"):
        return lambda doc: getattr(doc, source) if len(doc) else ()
    return lambda doc: doc.spans.get(source, ())


def find_mentions(doc: Doc, source: MentionSource) -> list[Span]:
    return unique_mentions(map(_trimmed, mention_getter(source)(doc)))


def _trimmed(span: Span) -> Span:
    """Less the line ends that a finder has taken in."""
    start, end, doc = span.start, span.end, span.doc
    while start < end and doc[start].is_space:
        start += 1
    while start < end and doc[end - 1].is_space:
        end -= 1
    return span if end - start == len(span) else Span(doc, start, end, span.label, kb_id=span.kb_id)


def mention_finders(nlp: Language, source: MentionSource) -> list[Any]:
    """The enabled components that say they assign what `source` reads."""
    wanted = {"ents": "doc.ents", "noun_chunks": "token.dep"}.get(str(source), "doc.spans")
    return [
        pipe
        for name, pipe in nlp.pipeline
        if wanted in nlp.get_pipe_meta(name).assigns
        or (wanted == "doc.ents" and getattr(pipe, "annotate_ents", False))
    ]


def is_custom(pipe: Any) -> bool:
    return getattr(pipe, "__module__", type(pipe).__module__).split(".")[0] not in _KNOWN_PACKAGES


def _may_find_anything(nlp: Language, source: MentionSource) -> bool:
    """A user's function or component need not say what it assigns."""
    return not isinstance(source, str) or any(is_custom(pipe) for _, pipe in nlp.pipeline)


def may_find_mentions(nlp: Language, source: MentionSource) -> bool:
    return _may_find_anything(nlp, source) or bool(mention_finders(nlp, source))


class FinderTypes(NamedTuple):
    names: frozenset[str] = frozenset()
    is_complete: bool = False
    """Whether the pipeline can give mentions of no other type."""


def finder_types(nlp: Language, source: MentionSource) -> FinderTypes:
    if source == "noun_chunks":
        return FinderTypes(frozenset(["NP"]), True)
    is_function = not isinstance(source, str)
    finders = mention_finders(nlp, source) + mention_finders(nlp, "ents") * is_function
    labels = [getattr(finder, "labels", ()) for finder in finders]
    is_complete = bool(labels) and all(labels) and not _may_find_anything(nlp, source)
    return FinderTypes(frozenset(name for each in labels for name in each), is_complete)
