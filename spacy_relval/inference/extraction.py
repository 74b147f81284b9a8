"""Raw text through a pipeline, to rows of native JSONL."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_relval_plugin.settings import Settings, ValidatorSettings

from ..batching import by_size
from ..corpus.docs import read_docbin, record_to_doc
from ..corpus.load import load_native
from ..corpus.raw_text.files import Text
from ..pipeline.loading import files_of, load_pipeline, use_gpu
from ..pipeline.pipes import configure_pipeline, pipes_of, relation_pipes
from ..pipeline.validator.component import RelationValidator
from ..sharding.shards import digest
from .extractor import Extractor

SHARD_CHARACTERS = 50_000


@dataclass(frozen=True)
class ExtractJob:
    """A shard's items come from `as_shards`. Its result has `rows`, `failures` as messages, and
    a `summary`."""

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
        return digest("extract", asdict(self), *map(files_of, sources))

    def start(self) -> Extractor:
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
            config: dict[str, Any] = {"few_shot": True, "encoder": self.encoder or Settings.encoder}
            classifier: Any = nlp.add_pipe("relation_classifier", config=config)
            classifier.set_examples(_read_examples(nlp, Path(self.examples)))
        if self.schema is not None:
            model = self.entailment_model or ValidatorSettings.entailment_model
            config = {"entailment_model": model, "propose": not self.examples}
            validator: Any = nlp.add_pipe("relation_validator", config=config)
            validator.set_schema(self.schema)
            if saved and not self.entailment_model:
                validator.share_model(saved[-1])


def _read_examples(nlp: Language, path: Path) -> list[Doc]:
    if path.suffix == ".spacy":
        return read_docbin(path, nlp.vocab)
    return [record_to_doc(nlp, record) for record in load_native(path)]


def as_shards(texts: Iterable[Text]) -> Iterator[list[dict[str, Any]]]:
    return by_size(map(asdict, texts), lambda text: len(text["text"]) + 1, SHARD_CHARACTERS)
