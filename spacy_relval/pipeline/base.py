"""What the classifier and the validator share: settings, a network, candidates and saving."""

import json
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, noop

from ..doc.sentences import Sentences
from ..doc.triplets import offsets
from ..errors import RelvalError
from ..gold import UNTYPED, gold_mentions, judged_pairs
from ..models.entailment.model import EntailmentModel
from ..models.marker.passages import Hypothesis, Passage
from ..models.marker.questions import to_passages
from ..models.marker.shim import Architecture, Logits, PairReader, Targets
from ..schema.labels import LabelSpec, Schema, SchemaSource, load_schema
from ..schema.names import match_label, match_type
from .candidates.mentions import FinderTypes, find_mentions, finder_types
from .candidates.suggester import Pair, nearby_pairs, within_limit
from .candidates.types import check_strangers, never_applies
from .config import as_config, is_same_in_config, pipelines_of, write_config
from .inventory import Inventory, infer_inventory, shown_types
from .learn_rate import learn_rate
from .loading import open_pipeline
from .serialization import SavedAsFiles
from .settings import Settings

S = TypeVar("S", bound=Settings)


class RelationPipe(SavedAsFiles, TrainablePipe, Generic[S]):
    def __init__(self, vocab: Vocab, name: str, settings: S, is_loaded: bool = False) -> None:
        """`is_loaded` says that the settings are from a saved pipeline's config."""
        # spaCy trains only a component with a Thinc model, but torch holds and updates the weights.
        TrainablePipe.__init__(self, vocab, noop(), name)
        self.settings = settings
        self._in_config, self._is_loaded = as_config(vars(settings)), is_loaded
        self.reader: PairReader | None = None
        self._inventory: Inventory | None = None
        self._schema: Schema | None = None
        self.updates = 0
        self._finder_types: dict[int, FinderTypes] = {}
        """Under the id of each pipeline's vocab."""
        # A saved pipeline's config may name a schema file that stayed behind; it has its own copy.
        is_file = isinstance(settings.schema, str | Path)
        if not is_loaded and (not is_file or Path(settings.schema).exists()):
            self.given_schema()

    @property
    def labels(self) -> tuple[str, ...]:
        """spaCy asks for them before it loads a component, so this reads no file."""
        return self.schema.labels if self._inventory or self._schema else ()

    @property
    def schema(self) -> Schema:
        return self._inventory.schema if self._inventory else self.given_schema() or Schema()

    def given_schema(self) -> Schema | None:
        if self._schema is None and self.settings.schema is not None:
            self._schema = load_schema(self.settings.schema)
        return self._schema

    def set_schema(self, source: SchemaSource) -> None:
        """Give an untrained component its schema."""
        if self._inventory:
            raise RelvalError(f"{self.name} is trained, so its schema can't change")
        self._schema = load_schema(source)
        self._change(schema=self._schema.to_json())

    @property
    def inventory(self) -> Inventory:
        if self._inventory is None:
            raise self._untrained()
        return self._inventory

    def configure(self, **changes: Any) -> None:
        """Change settings of a trained or sourced component. The config of each pipeline that
        holds it changes too."""
        for key, value in changes.items():
            if key not in self.settings.CONFIGURABLE:
                allowed = ", ".join(self.settings.CONFIGURABLE)
                raise RelvalError(f"{key!r} can't be configured; these can: {allowed}")
            if callable(value):
                raise RelvalError(
                    "A function can't be saved: register it and pass its block, "
                    "as in mentions={'@misc': 'my_mentions.v1'}"
                )
        self._check_type_map(replace(self.settings, **changes).type_map)
        self._change(**changes)
        if self.reader is not None:
            self._set_reader(self.reader)

    def _change(self, **changes: Any) -> None:
        """The one way in which settings change, so that the configs keep telling the truth."""
        self.settings = replace(self.settings, **changes)
        self._finder_types = {}
        now = as_config(vars(self.settings))
        new = {key: value for key, value in now.items() if self._in_config.get(key, ...) != value}
        if new and write_config(self, new):
            self._in_config |= new

    def backend(self) -> PairReader | EntailmentModel:
        """What reads the text."""
        return self._trained_reader()

    def finish_update(self, sgd: Optimizer) -> None:
        if self.reader is not None:
            self.reader.step(sgd, learn_rate(sgd, self.settings.max_learn_rate, self.name))

    def use_params(self, params: Mapping[Any, Any]) -> Iterator[None]:
        """spaCy drives this as a plain generator."""
        with self.reader.use_params(params) if self.reader else nullcontext():
            yield

    def known_types(self) -> Sequence[str]:
        return self._inventory.types if self._inventory else sorted(self.schema.types)

    def type_of(self, mention: Span) -> str | None:
        """A mention's type in this component's names, or None if it doesn't know the type."""
        return self.own_type(mention.label_)

    def own_type(self, name: str) -> str | None:
        return match_type(self.mapped_type(name) or UNTYPED, self.known_types())

    def mapped_type(self, name: str) -> str:
        type_map = self.settings.type_map
        return type_map.get(match_label(name, type_map) or name, name)

    def mentions(self, doc: Doc, gold: Doc | None = None) -> list[Span]:
        """The Doc's mentions in text order, or else those of `gold`, which has the same tokens."""
        if gold is not None:
            return [
                Span(doc, m.start, m.end, m.label, kb_id=m.kb_id) for m in self.gold_mentions(gold)
            ]
        mentions = find_mentions(doc, self.settings.mentions)
        if len(mentions) > 1 and self.known_types():
            self._check_found_types(doc, {mention.label_ for mention in mentions})
        return mentions

    def check_types(self, types: Collection[str]) -> None:
        """Raise if a finder of just these types leaves a label of no use."""
        if useless := self._useless_labels(types):
            raise never_applies(self.name, map(str, useless), types)

    def has_label_for(self, types: Collection[str]) -> bool:
        return len(self._useless_labels(types)) < len(self.labels)

    def takes_type(self, name: str) -> bool:
        """Whether a mention of this type can be in a triplet."""
        if self._inventory:
            return not self._inventory.types or self.own_type(name) is not None
        own = self.open_type(name)
        return any(spec.accepts(own, None) or spec.accepts(None, own) for spec in self.schema)

    def open_type(self, name: str) -> str | None:
        """For a schema that no corpus has shaped, in which an untyped mention fits anywhere."""
        return None if (mapped := self.mapped_type(name)) in ("", UNTYPED) else mapped

    def _useless_labels(self, types: Collection[str]) -> list[LabelSpec]:
        """Of a schema, each label that fits no two of these types, since each was asked for. A
        trained component may well be used for some of its labels only."""
        if self._inventory is None:
            own = set(map(self.open_type, types))
            pairs = list(product(own, own))
            return [spec for spec in self.schema if not any(spec.accepts(*p) for p in pairs)]
        known = product(set(filter(None, map(self.own_type, types))), repeat=2)
        fits = not self._inventory.types or any(self._inventory.allowed(*p).any() for p in known)
        return [] if fits else list(self.schema)

    def _check_found_types(self, doc: Doc, found: set[str]) -> None:
        if not self._useless_labels(found):
            return None
        with suppress(KeyError, RelvalError):  # before an error stands, the finder is asked anew
            return self._check_against(found, self._finder_types[id(doc.vocab)])
        owners = (nlp for nlp, _ in pipelines_of(self) if nlp.vocab is doc.vocab)
        offers = (finder_types(nlp, self.settings.mentions) for nlp in owners)
        self._finder_types[id(doc.vocab)] = offered = next(offers, FinderTypes())
        return self._check_against(found, offered)

    def _check_against(self, found: set[str], offered: FinderTypes) -> None:
        if offered.is_complete and found <= offered.names:
            self.check_types(offered.names)
        if not any(map(self.takes_type, found)):
            expected = offered.names if any(map(self.takes_type, offered.names)) else ()
            check_strangers(self.name, found, self.known_types(), expected)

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
            if known and match_type(target, known) is None:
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
            inventory = start.inventory.extended(inventory, list(shown_types(corpus)))
            self._change(**{key: getattr(start.settings, key) for key in settings.BOUND})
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
        pipes = dict(open_pipeline(pipeline).components)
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
        settings = {k: v for k, v in vars(self.settings).items() if not callable(v)}
        state = {
            "settings": settings,
            "from_config": self._in_config,
            "updates": self.updates,
            "inventory": self._inventory.to_json() if self._inventory else None,
        }
        files = self.reader.to_files() if self.reader else {}
        if self._inventory or self.given_schema() is not None:
            files["schema.json"] = json.dumps(self.schema.to_json(), indent=1).encode()
        return state, files

    def _load(self, state: dict[str, Any], files: Mapping[str, bytes]) -> None:
        saved, given = state["settings"], self._overrides(state["from_config"])
        bound = (*self.settings.BOUND, *("schema", "exclusive") * bool(state["inventory"]))
        for key in bound:
            if "model.safetensors" in files and key in given and given[key] != saved.get(key):
                raise RelvalError(
                    f"The config gives {self.name} the {key} {given[key]!r}, but its weights "
                    f"were saved with {saved.get(key)!r}"
                )
        self._change(**(saved | given))
        self.updates = state["updates"]
        self.reader = self._inventory = self._schema = None
        if "schema.json" in files and "schema" not in given:
            self._schema = load_schema(json.loads(files["schema.json"]))
        self.given_schema()
        if state["inventory"]:
            self._inventory = Inventory(self.schema, **state["inventory"])
            self._set_reader(PairReader.from_files(files))
        self._check_type_map(self.settings.type_map)

    def _overrides(self, saved_config: Mapping[str, Any]) -> dict[str, Any]:
        """The settings in which this config differs from the one that the files were saved with.
        The others are taken from the files, since formats 1 and 2 kept `configure`'s only there.
        A default that `add_pipe` filled in is no override."""
        defaults = self.settings.defaults()
        before = as_config({**defaults, "schema": self.settings.schema, **saved_config})
        return {
            key: value
            for key, value in vars(self.settings).items()
            if callable(value)
            or not is_same_in_config(self._in_config[key], before[key])
            and (self._is_loaded or value != defaults[key])
        }
