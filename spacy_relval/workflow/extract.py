"""Raw text through a pipeline, to rows of native JSONL."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..corpus.docs import make_doc, read_docbin, record_to_doc
from ..corpus.formats import find_format
from ..corpus.limits import check_size
from ..corpus.load import load
from ..corpus.record import Mention
from ..corpus.text import Text
from ..errors import BadDocumentError, RelvalError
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
from ..pipeline.settings import DEFAULT_ENCODER, DEFAULT_ENTAILMENT_MODEL
from ..pipeline.validator import RelationValidator
from ..sharding.shards import cut, digest
from ..triplets import span_json
from .loading import configure_pipeline, load_pipeline, model_identity, use_gpu

SHARD_CHARACTERS = 50_000
_GIVEN = "relval_given_mentions"


@dataclass(frozen=True)
class ExtractJob:
    """A shard's items come from `as_shards`. Its result has `rows`, and `failures` as messages."""

    model: str
    schema: list[dict[str, Any]] | None = None
    entailment_model: str | None = None
    examples: str | None = None
    encoder: str | None = None
    keep_rejected: bool = False
    threshold: float | None = None
    precision: float | None = None
    mentions: str | None = None
    type_map: dict[str, str] = field(default_factory=dict)
    gpu_id: int = -1

    def fingerprint(self) -> str:
        sources = self.model, self.entailment_model, self.examples, self.encoder
        return digest("extract", asdict(self), *map(model_identity, sources))

    def start(self) -> "Extractor":
        use_gpu(self.gpu_id)
        nlp = load_pipeline(self.model)
        if self.schema is not None or self.examples:
            self._replace_relation_pipes(nlp)
        configure_pipeline(nlp, self.threshold, self.precision, self.type_map, self.mentions)
        return Extractor(nlp, self.keep_rejected)

    def _replace_relation_pipes(self, nlp: Language) -> None:
        """With examples, a few-shot classifier proposes. With a schema, a zero-shot validator
        checks those proposals, or else makes its own."""
        saved = pipes_of(nlp, RelationValidator)
        for pipe in relation_pipes(nlp):
            nlp.remove_pipe(pipe.name)
        if self.examples:
            config: dict[str, Any] = {"few_shot": True, "encoder": self.encoder or DEFAULT_ENCODER}
            classifier: Any = nlp.add_pipe("relation_classifier", config=config)
            classifier.set_examples(_read_examples(nlp, Path(self.examples)))
        if self.schema is not None:
            model = self.entailment_model or DEFAULT_ENTAILMENT_MODEL
            config = {"entailment_model": model, "propose": not self.examples}
            validator: Any = nlp.add_pipe("relation_validator", config=config)
            validator.set_schema(self.schema)
            if saved and not self.entailment_model:
                validator.share_model(saved[-1])


def _read_examples(nlp: Language, path: Path) -> list[Doc]:
    if path.suffix == ".spacy":
        return read_docbin(path, nlp.vocab)
    return [record_to_doc(nlp, record) for record in load(path, find_format("jsonl")).records]


def as_shards(texts: Iterable[Text]) -> Iterator[list[dict[str, Any]]]:
    return cut(map(asdict, texts), lambda text: len(text["text"]) + 1, SHARD_CHARACTERS)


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

    def __call__(self, shard: list[dict[str, Any]]) -> dict[str, list[Any]]:
        texts, failures = [], []
        for item in shard:
            given = item["mentions"] and [Mention(**mention) for mention in item["mentions"]]
            text = Text(**{**item, "mentions": given})
            self.check(text)
            try:
                check_size(self.nlp, text.text, f"{text.where}: document {text.id!r}")
                texts.append(text)
            except BadDocumentError as error:
                failures.append(str(error))
        return {"rows": self._isolating(texts, failures), "failures": failures}

    def _isolating(self, texts: Sequence[Text], failures: list[str]) -> list[dict[str, Any]]:
        """If a component fails on the batch, try each text alone, so that the others get done."""
        try:
            return self._batch(texts)
        except Exception as error:
            if isinstance(error, RelvalError) and not isinstance(error, BadDocumentError):
                raise
            kind = "" if isinstance(error, RelvalError) else f"{type(error).__name__}: "
            cause = kind + " ".join(str(error).split())
        if len(texts) == 1:
            failures.append(f"{texts[0].where}: document {texts[0].id!r}: {cause}")
            return []
        return [row for text in texts for row in self._isolating([text], failures)]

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
