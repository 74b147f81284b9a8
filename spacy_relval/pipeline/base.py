"""What the classifier and the validator share: settings, labels, a model, training and saving."""

import json
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import Optimizer

from spacy_relval_plugin.settings import MarkerSettings, Settings

from ..doc.extensions import require_extensions
from ..errors import RelvalError
from ..models.devices import use_one_thread_after_fork
from ..models.entailment.model import EntailmentModel
from ..models.marker.model import marker_model, marker_of
from ..models.marker.shim import ARCHITECTURE_FILE, MarkerShim
from ..models.pairs import Pair, with_candidates
from ..schema.labels import Schema, SchemaSource, load_schema
from .candidates.mentions import Finders, find_mentions
from .candidates.pairs import Candidates
from .candidates.types import MentionTypes
from .config import ConfigBlock, pipelines_of
from .inventory import Inventory, infer_inventory, shown_types
from .loading import load_pipeline
from .pair_model import THINC_FILE, PairModel
from .scorer import score_component
from .serialization import Files, SavedAsFiles, State
from .settings import BOUND, CONFIGURABLE, MARKER, checked, values_of


class RelationPipe[S: Settings](SavedAsFiles, TrainablePipe):
    marks_mentions = False

    def __init__(
        self, nlp: Language, name: str, settings: S, scorer: Callable | None = None
    ) -> None:
        require_extensions()
        use_one_thread_after_fork()
        self.settings, self.scorer = checked(settings), scorer
        model = with_candidates(settings.model or marker_model())
        TrainablePipe.__init__(self, nlp.vocab, model, name)
        self.updates: int | None = None
        """None until the model is initialised."""
        self._block = ConfigBlock(nlp, name, self.settings)
        self._inventory: Inventory | None = None
        self._schema: Schema | None = None
        self._has_added_labels = False
        # A saved pipeline's config may name a schema file that stayed behind; it has its own copy.
        is_file = isinstance(settings.schema, str | Path)
        if not self._block.is_saved and (not is_file or Path(settings.schema).exists()):
            self.given_schema()
        self._change()

    def __setstate__(self, state: Any) -> None:
        use_one_thread_after_fork()
        super().__setstate__(state)

    def _set_name(self, name: str) -> None:
        """`add_pipe` sets it once it has filed the block, which can be mended no sooner."""
        TrainablePipe.name.__set__(self, name)
        self._block.write(self)

    name = property(TrainablePipe.name.__get__, _set_name)

    @property
    def labels(self) -> tuple[str, ...]:
        """spaCy asks for them before it loads a component, so this reads no file."""
        return self.schema.labels if self._inventory or self._schema else ()

    @property
    def label_data(self) -> dict[str, Any] | None:
        if self._inventory is None:
            return None
        return {"schema": self.schema.to_json(), **self._inventory.to_json()}

    @property
    def schema(self) -> Schema:
        return self._inventory.schema if self._inventory else self.given_schema() or Schema()

    @property
    def inventory(self) -> Inventory:
        if self._inventory is None:
            raise self._untrained()
        return self._inventory

    @property
    def types(self) -> MentionTypes:
        return MentionTypes(self.name, self.schema, self._inventory, self.settings.type_map)

    @property
    def candidates(self) -> Candidates:
        return Candidates(self.settings, self.types, self.marks_mentions)

    @property
    def pair_model(self) -> PairModel:
        return PairModel(self.model.get_ref("pairs"), self.inventory, self.name)

    @property
    def marker(self) -> MarkerShim | None:
        """The network of the default model."""
        return marker_of(self.model.get_ref("pairs"))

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

    def add_label(self, label: str) -> int:
        """Returns 0 if the label is known, and else 1. A trained component gives the new one only
        once it has been updated with a triplet of it."""
        added = load_schema([{"label": label}])
        if label in self.schema:
            return 0
        if self._inventory is None:
            self.set_schema([*self.schema.to_json(), *added.to_json()])
            self._has_added_labels = True
        else:
            old = self._inventory
            new = old.extended(replace(old, schema=added, both_ways=[]), ())
            new.unseen.append(label)
            PairModel(self.pair_model.model, new, self.name).extend(self.pair_model.model)
            self._set_inventory(new)
        return 1

    def configure(self, **changes: Any) -> None:
        """Change settings of a trained or sourced component."""
        allowed = [key for key in CONFIGURABLE if hasattr(self.settings, key)]
        for key, value in changes.items():
            if key not in allowed:
                raise RelvalError(f"{key!r} can't be configured; these can: {', '.join(allowed)}")
            if callable(value):
                raise RelvalError(
                    "A function can't be saved: register it and pass its block, "
                    "as in mentions={'@misc': 'my_mentions.v1'}"
                )
        type_map = checked(replace(self.settings, **changes)).type_map
        replace(self.types, type_map=type_map).check_map()
        self._change(**changes)

    def backend(self) -> MarkerShim | EntailmentModel:
        """What reads the text, for `optimize`."""
        self._require_trained()
        if self.marker is None:
            raise RelvalError(f"{self.name} has a model of your own, which can't be optimised")
        return self.marker

    def mentions(self, doc: Doc, gold: Doc | None = None) -> list[Span]:
        """The Doc's mentions in text order, or else those of `gold`, which has the same tokens."""
        if gold is not None:
            given = self.candidates.gold_mentions(gold)
            return [Span(doc, m.start, m.end, m.label, kb_id=m.kb_id) for m in given]
        source, types = self.settings.mentions, self.types
        mentions = find_mentions(doc, source)
        if len(mentions) > 1 and types.known:
            found, vocab = {mention.label_ for mention in mentions}, id(doc.vocab)
            seen = self._seen_types[vocab] = self._seen_types.get(vocab, set()) | found
            if types.useless_labels(found):
                owners = (nlp for nlp, _ in pipelines_of(self) if nlp.vocab is doc.vocab)
                types.check_found(found, next((Finders(n, source) for n in owners), None), seen)
        return mentions

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Any = None,
        start_from: str | None = None,
        start_name: str | None = None,
    ) -> None:
        """`labels` is a component's `label_data`, or a list of names. `start_from` is a saved
        pipeline, whose component `start_name` it goes on from."""
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        start: Any = None
        if start_from is not None:
            start = dict(load_pipeline(start_from).components).get(start_name or self.name)
            if type(start) is not type(self):
                raise RelvalError(f"{start_from} has no {start_name or self.name} to start from")
        self._initialize([example.reference for example in get_examples()], labels, start)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if self._learns():
            if self.updates is None:
                raise self._untrained()
            self.inventory.see(example.reference for example in examples)
            losses[self.name] += self._learn(examples, drop)
            self.updates += 1
            if sgd:
                self.finish_update(sgd)
        return losses

    def run_with_gold(self, docs: Sequence[Doc], gold: Sequence[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs, gold))  # type: ignore[call-arg]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return score_component(self, examples, lambda docs: self.schema.symmetric, kwargs)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path, exclude=exclude)
        self._block.write_saved(Path(path))

    def _learns(self) -> bool:
        raise NotImplementedError

    def _learn(self, examples: Sequence[Example], dropout: float) -> float:
        """Add the gradients, and return the loss."""
        raise NotImplementedError

    def _change(self, **changes: Any) -> None:
        """The one way in which settings change, so that the blocks and the configs follow."""
        settings = checked(replace(self.settings, **changes))
        if settings.model is None and self.marker:
            own = MarkerSettings(**values_of(settings, MARKER))
            self.marker.configure(own, getattr(settings, "hypotheses", "none"))
        self.settings, self._seen_types = settings, dict[int, set[str]]()
        self._block.update(settings)
        self._block.write(self)
        self._set_inventory(self._inventory)

    def _set_inventory(self, inventory: Inventory | None) -> None:
        self._inventory = inventory
        if inventory:
            self.model.attrs["find"] = self.candidates

    def _untrained(self) -> RelvalError:
        return RelvalError(
            f"{self.name} is not trained. Train it (`spacy project run all` or `spacy train`), or "
            f"take a trained one: nlp.add_pipe({self.name!r}, source=spacy.load(PIPELINE))"
        )

    def _require_trained(self) -> None:
        if not self.updates:
            raise self._untrained()

    def _initialize(self, docs: Sequence[Doc], labels: Any = None, start: Any = None) -> None:
        """Settle the labels and types, and make a network: a new one, or `start`'s with room."""
        if not (labels or self._has_added_labels or any(doc._.triplets for doc in docs)):
            raise RelvalError(
                f"{self.name} found no gold triplets in doc._.triplets of the training data. "
                "Save DocBins with store_user_data=True (`spacy-relval convert` does), and leave "
                "the corpus reader's gold_preproc and max_length off, since they erase triplets"
            )
        candidates = self.candidates
        corpus = [(doc, candidates.gold_mentions(doc)) for doc in docs]
        if isinstance(labels, Mapping):
            inventory = Inventory(**{**labels, "schema": load_schema(labels["schema"])})
        else:
            given = self.given_schema() or Schema()
            more = load_schema([{"label": name} for name in labels or () if name not in given])
            inventory = infer_inventory(corpus, Schema([*given, *more]), self.settings.exclusive)
        if start is not None:
            start._require_trained()
            inventory = start.inventory.extended(inventory, list(shown_types(corpus)))
            if self.settings.model is None:
                self._change(**values_of(start.settings, BOUND))
        self._set_inventory(inventory)
        self.updates = None
        self.types.check_map()
        sample = self._check_reach(corpus)
        if start is None:
            self.pair_model.initialize(sample)
        else:
            self.pair_model.extend(start.pair_model.model)
        self.updates = 0

    def _check_reach(self, corpus: Sequence[tuple[Doc, Sequence[Span]]]) -> list[Pair]:
        """Count the gold triplets that are no candidates. Returns some that are."""
        total = reached = 0
        candidates, sample = self.candidates, list[Pair]()
        for doc, mentions in corpus:
            gold, pairs = self.inventory.gold(doc), candidates.pairs(doc, mentions, doc)
            total += sum(int(row.sum()) for row in gold.values())
            reached += sum(int((gold.get(p.key, False) & p.allowed).sum()) for p in pairs)
            sample += pairs[: 10 - len(sample)]
        message = f"{self.name}: no candidate reaches {total - reached} of {total} gold triplets"
        if self.settings.suggester is None:
            message += (
                f". Raise sentence_window (now {self.settings.sentence_window}) or max_distance "
                f"(now {self.settings.max_distance}); `spacy-relval inspect` shows which"
            )
        if total and not reached:
            raise RelvalError(message)
        if reached < total:
            warnings.warn(message, stacklevel=2)
        return sample

    def _save(self, parts: Collection[str]) -> tuple[State, Files]:
        state, files = dict[str, Any](), dict[str, bytes]()
        if "cfg" in parts:
            state["settings"], state["from_config"] = values_of(self.settings), self._block.values
            state["inventory"] = self._inventory and self._inventory.to_json()
            if self._inventory or self.given_schema() is not None:
                files["schema.json"] = json.dumps(self.schema.to_json(), indent=1).encode()
        if "model" in parts:
            state["updates"] = self.updates
            files |= {} if self.updates is None else self.pair_model.to_files()
        return state, files

    def _load(self, parts: Collection[str], state: State, files: Files) -> None:
        if "cfg" in parts:
            labels = self.label_data
            self._load_cfg(state, files, "model" in parts and "model.safetensors" in files)
            if self.label_data != labels:
                self.updates = None
        if "model" in parts:
            self.updates = None
            if ARCHITECTURE_FILE in files or THINC_FILE in files:
                self.pair_model.from_files(files)
                self.updates = state["updates"]

    def _load_cfg(self, state: State, files: Files, has_weights: bool) -> None:
        """What the config doesn't override comes from the files, since formats 1 and 2 have what
        `configure` set only there."""
        saved, given = state["settings"], self._block.overrides(self.settings, state["from_config"])
        for key in (*BOUND, *("schema", "exclusive") * bool(state["inventory"])):
            is_other = key in given and not callable(given[key]) and given[key] != saved.get(key)
            if has_weights and is_other:
                raise RelvalError(
                    f"The config gives {self.name} the {key} {given[key]!r}, but its weights "
                    f"were saved with {saved.get(key)!r}"
                )
        self._inventory = self._schema = None
        self._change(**(saved | given))
        if "schema.json" in files and "schema" not in given:
            self._schema = load_schema(json.loads(files["schema.json"]))
        if state["inventory"]:
            self._set_inventory(Inventory(self.schema, **state["inventory"]))
        self.types.check_map()
