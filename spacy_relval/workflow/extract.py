"""Raw text through a pipeline, to rows of native JSONL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..corpus.docs import make_doc
from ..corpus.text import Text
from ..errors import RelvalError
from ..pipeline.classifier import RelationClassifier
from ..pipeline.component import RelationPipe
from ..pipeline.gold_run import pipes_of, relation_pipes
from ..pipeline.mentions import (
    MentionGetter,
    find_mentions,
    may_find_mentions,
    mention_finders,
    mention_getter,
)
from ..pipeline.validator import RelationValidator
from ..triplets import span_json

BATCH_CHARACTERS = 20_000
_GIVEN = "relval_given_mentions"


def add_zero_shot(nlp: Language, schema: str, entailment_model: str | None) -> None:
    """Put a validator that proposes from `schema` in the place of any relation components."""
    for pipe in relation_pipes(nlp):
        nlp.remove_pipe(pipe.name)
    config = {"entailment_model": entailment_model} if entailment_model else {}
    validator: Any = nlp.add_pipe("relation_validator", config={**config, "propose": True})
    validator.set_schema(schema)


@dataclass
class _GivenFirst:
    """The mentions that came with a text, nested ones too, before any that a component finds."""

    otherwise: MentionGetter

    def __call__(self, doc: Doc) -> Iterable[Span]:
        return doc.spans[_GIVEN] if _GIVEN in doc.spans else self.otherwise(doc)


class Extractor:
    """Takes over `nlp`, whose components it points at the mentions given with each text."""

    def __init__(self, nlp: Language, keep_rejected: bool = False) -> None:
        pipes: list[Any] = pipes_of(nlp, RelationPipe)
        validators = pipes_of(nlp, RelationValidator)
        if not pipes_of(nlp, RelationClassifier) and not any(
            v.settings.propose for v in validators
        ):
            if not validators:
                raise RelvalError(
                    "This pipeline has no relation component: use a trained one, or give --schema"
                )
            validators[0].configure(propose=True)
        self.nlp = nlp
        finders = mention_finders(nlp, pipes[0].settings.mentions)
        self.finds_mentions = may_find_mentions(nlp, pipes[0].settings.mentions)
        self.finder_names = [name for name, pipe in nlp.pipeline if pipe in finders]
        self.mention_source = pipes[0].settings.mentions
        decides = len(relation_pipes(nlp)) > len(pipes_of(nlp, RelationClassifier))
        self.extension = "validated_triplets" if decides and not keep_rejected else "triplets"
        for pipe in pipes:
            getter = _GivenFirst(mention_getter(pipe.settings.mentions))
            pipe.settings = replace(pipe.settings, mentions=getter)

    def check(self, text: Text) -> None:
        if text.mentions is None and not self.finds_mentions:
            raise RelvalError(
                f"{text.where}: this pipeline can't find mentions, and the input gives none. "
                'Use JSONL with "mentions", or a pipeline with an ner'
            )

    def rows(
        self, texts: Iterable[Text], on_error: Callable[[RelvalError], None]
    ) -> Iterator[dict[str, Any]]:
        """One row a text, in order. A text past spaCy's length limit goes to `on_error`."""
        batch: list[Text] = []
        size = 0
        for text in texts:
            self.check(text)
            if len(text.text) > self.nlp.max_length:
                on_error(
                    RelvalError(
                        f"{text.where}: document {text.id!r} has {len(text.text):,} characters, "
                        f"and the limit is {self.nlp.max_length:,}; split it"
                    )
                )
                continue
            batch.append(text)
            size += len(text.text) + 1
            if size >= BATCH_CHARACTERS:
                yield from self._batch(batch)
                batch, size = [], 0
        yield from self._batch(batch)

    def _batch(self, texts: Sequence[Text]) -> list[dict[str, Any]]:
        docs = [self._doc(text) for text in texts]
        for given in (True, False):
            members = [i for i, text in enumerate(texts) if (text.mentions is not None) == given]
            done = self.nlp.pipe([docs[i] for i in members], disable=self.finder_names * given)
            for i, doc in zip(members, done, strict=True):
                docs[i] = doc
        return [self._row(text, doc) for text, doc in zip(texts, docs, strict=True)]

    def _doc(self, text: Text) -> Doc:
        doc = make_doc(self.nlp, text.text, text.mentions or ())
        if text.mentions is not None:
            spans: Any = [doc.char_span(m.start, m.end, m.label) for m in text.mentions]
            doc.spans[_GIVEN] = spans
            doc.set_ents(filter_spans(spans))
        return doc

    def _row(self, text: Text, doc: Doc) -> dict[str, Any]:
        mentions = find_mentions(doc, _GIVEN if _GIVEN in doc.spans else self.mention_source)
        return {
            "id": text.id,
            "text": text.text,
            "mentions": [span_json(mention) for mention in mentions],
            "triplets": [triplet.to_json() for triplet in doc._.get(self.extension)],
            **({} if text.meta is None else {"meta": text.meta}),
        }
