"""What the classifier and the validator share: settings, a network, candidates and saving."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import spacy
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, noop

from ..errors import RelvalError
from ..gold import UNTYPED, gold_mentions, judged_pairs
from ..models.entailment import EntailmentModel
from ..models.passages import Hypothesis, Passage
from ..models.reader import Architecture, Logits, PairReader, Targets
from ..schema import Schema, SchemaSource, load_schema
from ..triplets import offsets
from .candidates import Pair, nearby_pairs, within_limit
from .inventory import Inventory, infer_inventory
from .mentions import check_types, find_mentions
from .questions import to_passages
from .saving import SavedAsFiles
from .sentences import Sentences
from .settings import Settings

S = TypeVar("S", bound=Settings)
_INHERITED = ("encoder", "reading", "markers", "pooling")
"""The settings that a trained network is bound to."""


class RelationPipe(SavedAsFiles, TrainablePipe, Generic[S]):
    def __init__(self, vocab: Vocab, name: str, settings: S) -> None:
        # spaCy trains only a component with a Thinc model, but torch holds and updates the weights.
        TrainablePipe.__init__(self, vocab, noop(), name)
        self.settings = settings
        self._from_config = _as_json(settings)
        self.reader: PairReader | None = None
        self._inventory: Inventory | None = None
        self._schema: Schema | None = None
        self.updates = 0
        self._types_fit: int | None = None
        """Stands for the pipeline whose mention types have been checked."""
        # A saved pipeline's config may name a schema file that stayed behind; it has its own copy.
        if not isinstance(settings.schema, str | Path) or Path(settings.schema).exists():
            self.given_schema()

    @property
    def labels(self) -> tuple[str, ...]:
        return self.schema.labels

    @property
    def schema(self) -> Schema:
        return self._inventory.schema if self._inventory else self.given_schema() or Schema()

    def given_schema(self) -> Schema | None:
        if self._schema is None and self.settings.schema is not None:
            self._schema = load_schema(self.settings.schema)
        return self._schema

    def set_schema(self, source: SchemaSource) -> None:
        """Give an untrained component its schema without passing it through a config."""
        if self._inventory:
            raise RelvalError(f"{self.name} is trained, so its schema can't change")
        self._schema = load_schema(source)

    @property
    def inventory(self) -> Inventory:
        if self._inventory is None:
            raise self._untrained()
        return self._inventory

    def configure(self, **changes: Any) -> None:
        """Change settings of a trained or sourced component. They are saved with it."""
        for key, value in changes.items():
            if key not in self.settings.CONFIGURABLE:
                allowed = ", ".join(self.settings.CONFIGURABLE)
                raise RelvalError(f"{key!r} can't be configured; these can: {allowed}")
            if callable(value):
                raise RelvalError(
                    "A function can't be saved: register it and pass its block, "
                    "as in mentions={'@misc': 'my_mentions.v1'}"
                )
        settings = replace(self.settings, **changes)
        self._check_type_map(settings.type_map)
        self.settings, self._types_fit = settings, None
        if self.reader is not None:
            self._set_reader(self.reader)

    def backend(self) -> PairReader | EntailmentModel:
        """What reads the text."""
        return self._trained_reader()

    def finish_update(self, sgd: Optimizer) -> None:
        if self.reader is not None:
            self.reader.step(sgd, self.settings.max_learn_rate)

    def known_types(self) -> Sequence[str]:
        return self._inventory.types if self._inventory else sorted(self.schema.types)

    def type_of(self, mention: Span) -> str | None:
        """A mention's type in this component's names, or None if it doesn't know the type."""
        name = self.settings.type_map.get(mention.label_, mention.label_) or UNTYPED
        return name if name in self.known_types() else None

    def mentions(self, doc: Doc, gold: Doc | None = None) -> list[Span]:
        """The Doc's mentions in text order, or else those of `gold`, which has the same tokens."""
        if gold is not None:
            return [
                Span(doc, m.start, m.end, m.label, kb_id=m.kb_id) for m in self.gold_mentions(gold)
            ]
        settings, known = self.settings, self.known_types()
        mentions = find_mentions(doc, settings.mentions)
        if len(mentions) > 1 and self._types_fit != id(doc.vocab) and self.needs_types():
            if not any(map(self.type_of, mentions)):
                check_types(self, [m.label_ for m in mentions], known, settings.type_map)
            self._types_fit = id(doc.vocab)
        return mentions

    def needs_types(self) -> bool:
        if self._inventory:
            return bool(self._inventory.types)
        return all(spec.head_types or spec.tail_types for spec in self.schema) and bool(self.labels)

    def gold_mentions(self, doc: Doc) -> list[Span]:
        source = self.settings.mentions
        readable = source != "ents" and (source != "noun_chunks" or doc.has_annotation("DEP"))
        return gold_mentions(doc, find_mentions(doc, source) if readable else ())

    def candidates(
        self, doc: Doc, mentions: Sequence[Span], gold: Doc | None = None, typed: bool = True
    ) -> tuple[list[Pair], list[Span]]:
        """The pairs to ask about, only judged ones if `gold` is given, and the mentions to mark."""
        inventory = self.inventory
        types = {offsets(mention): self.type_of(mention) for mention in mentions}
        known = [m for m in mentions if types[offsets(m)] or not inventory.types]
        if len(known) < 2:
            return [], known
        sentences = Sentences(doc, mentions)
        judged = None if gold is None else judged_pairs(gold)
        pairs = []
        for one, other in self.nearby(known, sentences, gold):
            key = offsets(one), offsets(other)
            pair_types = (types[key[0]], types[key[1]]) if typed else (None, None)
            allowed = inventory.allowed(*pair_types)
            if judged is not None:
                allowed = allowed & inventory.judged(key, judged)
            if allowed.any():
                pairs.append(Pair(one, other, sentences.around(one, other), pair_types, allowed))
        return pairs, known

    def nearby(
        self, mentions: Sequence[Span], sentences: Sentences, gold: Doc | None
    ) -> Iterator[tuple[Span, Span]]:
        """Annotated data is the user's own choice, so it has no limit."""
        settings = self.settings
        pairs = nearby_pairs(mentions, sentences, settings.sentence_window, settings.max_distance)
        return within_limit(pairs, sentences, settings.max_pairs) if gold is None else pairs

    def _untrained(self) -> RelvalError:
        return RelvalError(
            f"{self.name} is not trained. Train it (`spacy project run all` or `spacy train`), or "
            f"take a trained one: nlp.add_pipe({self.name!r}, source=spacy.load(PIPELINE))"
        )

    def _trained_reader(self) -> PairReader:
        if self.reader is None or not self.updates:
            raise self._untrained()
        return self.reader

    def _check_type_map(self, type_map: Mapping[str, str]) -> None:
        known = self.known_types()
        for target in type_map.values():
            if known and target not in known:
                raise RelvalError(
                    f"type_map names {target!r}, but {self.name} knows only: {', '.join(known)}"
                )

    def _gold_docs(self, get_examples: Callable[[], Iterable[Example]]) -> list[Doc]:
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        return [example.reference for example in get_examples()]

    def _initialize(self, docs: Sequence[Doc], start: "RelationPipe | None" = None) -> None:
        """Infer the labels and types, and make a network: a new one, or `start`'s with room."""
        settings = self.settings
        if not any(doc._.triplets for doc in docs):
            raise RelvalError(
                f"{self.name} found no gold triplets in doc._.triplets of the training data. "
                "Save DocBins with store_user_data=True (`spacy-relval convert` does), and leave "
                "the corpus reader's gold_preproc and max_length off, since they erase triplets"
            )
        corpus = [(doc, self.gold_mentions(doc)) for doc in docs]
        inventory = infer_inventory(corpus, self.given_schema() or Schema(), settings.exclusive)
        if start is not None:
            labels = {triplet.label for doc in docs for triplet in doc._.triplets}
            inventory = start.inventory.extended(inventory, labels)
            self.settings = replace(settings, **{k: getattr(start.settings, k) for k in _INHERITED})
        self._inventory = inventory
        self._check_type_map(settings.type_map)
        self._count_unreachable(corpus)
        sizes = len(inventory.labels), len(inventory.types)
        if start is None:
            self._set_reader(
                self._new_reader(Architecture(*sizes, settings.reading, settings.pooling))
            )
        else:
            self._set_reader(start._trained_reader().extended(*sizes))
        self.updates = 0

    def _new_reader(self, shape: Architecture) -> PairReader:
        return PairReader.from_pretrained(self.settings.encoder, shape)

    def _saved_twin(self, pipeline: str | None, name: str | None) -> "RelationPipe | None":
        """The trained component of a saved pipeline that training is to start from."""
        if pipeline is None:
            return None
        pipes = dict(spacy.load(pipeline).components)
        if type(pipe := pipes.get(name or self.name)) is not type(self):
            raise RelvalError(f"{pipeline} has no {name or self.name} to start from")
        assert isinstance(pipe, RelationPipe)
        return pipe

    def _set_reader(self, reader: PairReader) -> None:
        if not reader.is_optimized:
            reader.network.freeze(self.settings.frozen_layers, self.settings.freeze_embeddings)
            reader.network.encoder.mixed_precision = self.settings.mixed_precision
        self.reader = reader

    def _count_unreachable(self, corpus: Sequence[tuple[Doc, Sequence[Span]]]) -> None:
        total = reached = 0
        for doc, mentions in corpus:
            gold = self.inventory.gold(doc)
            total += sum(int(row.sum()) for row in gold.values())
            for pair in self.candidates(doc, mentions, doc)[0]:
                reached += int((gold.get(pair.key, False) & pair.allowed).sum())
        message = (
            f"{self.name}: no candidate reaches {total - reached} of {total} gold triplets. Raise "
            f"sentence_window (now {self.settings.sentence_window}) or max_distance (now "
            f"{self.settings.max_distance}); `spacy-relval inspect` shows which"
        )
        if not reached:
            raise RelvalError(message)
        if reached < total:
            warnings.warn(message, stacklevel=2)

    def _passages(
        self,
        pairs: Sequence[Pair],
        mentions: Sequence[Span],
        hypotheses: Sequence[list[Hypothesis]],
    ) -> tuple[list[Passage], np.ndarray]:
        types = self.inventory.types if self.settings.markers == "typed" else []
        typed = [(mention, self.type_of(mention)) for mention in mentions]
        return to_passages(pairs, typed, hypotheses, types)

    def read(
        self,
        pairs: Sequence[Pair],
        mentions: Sequence[Span] = (),
        hypotheses: Sequence[list[Hypothesis]] = (),
    ) -> Logits:
        """Logits, one row a pair. `mentions` are marked where a sentence is read in one pass."""
        passages, rows = self._passages(pairs, mentions, hypotheses)
        logits = self._trained_reader().predict(passages, self.settings.window)
        return self._in_order(logits, rows)

    def learn(
        self,
        pairs: Sequence[Pair],
        gold: Sequence[np.ndarray],
        dropout: float,
        mentions: Sequence[Span] = (),
        hypotheses: Sequence[list[Hypothesis]] = (),
    ) -> tuple[float, Logits]:
        assert self.reader is not None
        passages, rows = self._passages(pairs, mentions, hypotheses)
        order = np.argsort(rows)
        allowed = np.array([pair.allowed for pair in pairs])[order]
        targets = Targets(allowed, np.array(gold)[order] & allowed, self.inventory.groups)
        loss, logits = self.reader.learn(passages, targets, self.settings.window, dropout)
        return loss, self._in_order(logits, rows)

    def _in_order(self, logits: Logits, rows: np.ndarray) -> Logits:
        if not logits.read.all():
            warnings.warn(
                f"{self.name} can't read {(~logits.read).sum()} pairs: with the text between them "
                "they are longer than the encoder's input",
                stacklevel=2,
            )
        return Logits(logits.labels[rows], [logits.hypotheses[i] for i in rows], logits.read[rows])

    def _save(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        state = {
            "settings": _as_json(self.settings),
            "from_config": self._from_config,
            "updates": self.updates,
            "inventory": self._inventory.to_json() if self._inventory else None,
        }
        files = self.reader.to_files() if self.reader else {}
        if self._inventory or self.given_schema() is not None:
            files["schema.json"] = json.dumps(self.schema.to_json(), indent=1).encode()
        return state, files

    def _load(self, state: dict[str, Any], files: Mapping[str, bytes]) -> None:
        # Saved settings win, except over an override such as spacy.load(config=...) gives.
        defaults = self.settings.defaults()
        overridden = {
            key
            for key in self.settings.CONFIGURABLE
            if callable(getattr(self.settings, key))
            or self._from_config[key] not in (defaults[key], state["from_config"].get(key))
        }
        saved = {key: value for key, value in state["settings"].items() if key not in overridden}
        self.settings = replace(self.settings, **saved)
        self.updates = state["updates"]
        self.reader = self._inventory = None
        if "schema.json" in files:
            self._schema = load_schema(json.loads(files["schema.json"]))
        if state["inventory"]:
            self._inventory = Inventory(self.schema, **state["inventory"])
            self._set_reader(PairReader.from_files(files))


def _as_json(settings: Settings) -> dict[str, Any]:
    """Less the schema, which has its own file, and a function, which the config restores."""
    return {k: v for k, v in vars(settings).items() if k != "schema" and not callable(v)}
