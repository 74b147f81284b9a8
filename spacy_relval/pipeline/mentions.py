"""Where mentions come from, and whether a component knows their types."""

import gc
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import registry

from ..errors import RelvalError
from ..gold import unique_mentions

MentionGetter = Callable[[Doc], Iterable[Span]]
MentionSource = str | Mapping[str, Any] | MentionGetter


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
    return unique_mentions(mention_getter(source)(doc))


def mention_finders(nlp: Language, source: MentionSource) -> list[Any]:
    """The enabled components that say they assign what `source` reads."""
    wanted = {"ents": "doc.ents", "noun_chunks": "token.dep"}.get(str(source), "doc.spans")
    return [
        pipe
        for name, pipe in nlp.pipeline
        if wanted in nlp.get_pipe_meta(name).assigns
        or (wanted == "doc.ents" and getattr(pipe, "annotate_ents", False))
    ]


def may_find_mentions(nlp: Language, source: MentionSource) -> bool:
    """A user's function or component need not say what it assigns, so it may."""
    packages = {
        getattr(pipe, "__module__", type(pipe).__module__).split(".")[0] for _, pipe in nlp.pipeline
    }
    custom = packages - {"spacy", "spacy_relval", "spacy_transformers"}
    return bool(custom or mention_finders(nlp, source)) or not isinstance(source, str)


def check_types(
    component: Any, found: Sequence[str], known: Collection[str], type_map: Mapping[str, str]
) -> None:
    """Raise for mentions of only unknown types, unless they are strays from a pipeline that also
    finds known ones."""
    # spaCy doesn't tell a sourced component which pipeline it has joined, so look for it.
    owners = [
        nlp
        for nlp in gc.get_objects()
        if issubclass(type(nlp), Language) and any(p is component for _, p in nlp.components)
    ]
    for nlp in owners:
        finders = mention_finders(nlp, "ents") + mention_finders(nlp, "spans")
        labels = {label for finder in finders for label in getattr(finder, "labels", ())}
        if labels.issuperset(found) and labels.intersection([*known, *type_map]):
            return
    found, known = sorted(set(found)), sorted(known)
    raise RelvalError(
        f"{component.name} knows the mention types {', '.join(known)}, but got only "
        f"{', '.join(label or '(no type)' for label in found)}. Map them to its own, with "
        "configure(type_map={FOUND: KNOWN}) on the component or --type-map FOUND=KNOWN"
    )
