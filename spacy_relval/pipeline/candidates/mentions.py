"""Where mentions come from."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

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


def is_custom(pipe: Any) -> bool:
    return getattr(pipe, "__module__", type(pipe).__module__).split(".")[0] not in _KNOWN_PACKAGES


class Finders:
    """The enabled components of a pipeline that say they assign what `source` reads."""

    def __init__(self, nlp: Language, source: MentionSource) -> None:
        self.names = _assigning(nlp, source)
        # A user's function or component need not say what it assigns.
        is_function = not isinstance(source, str)
        is_open = is_function or any(is_custom(pipe) for _, pipe in nlp.pipeline)
        self.may_find = is_open or bool(self.names)
        names = self.names + _assigning(nlp, "ents") * is_function
        labels = [getattr(nlp.get_pipe(name), "labels", ()) for name in names]
        if source == "noun_chunks":
            labels, is_open = [["NP"]], False
        self.types = {name for each in labels for name in each}
        self.gives_no_others = bool(labels) and all(labels) and not is_open


def _assigning(nlp: Language, source: MentionSource) -> list[str]:
    wanted = {"ents": "doc.ents", "noun_chunks": "token.dep"}.get(str(source), "doc.spans")
    return [
        name
        for name, pipe in nlp.pipeline
        if wanted in nlp.get_pipe_meta(name).assigns
        or (wanted == "doc.ents" and getattr(pipe, "annotate_ents", False))
    ]
