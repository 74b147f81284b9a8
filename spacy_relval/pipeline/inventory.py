"""The answers that a trained component can give about a pair, as inferred from its corpus."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..doc.triplets import PairKey, Triplet, offsets
from ..doc.votes import Option
from ..errors import RelvalError
from ..gold import UNTYPED, judged_pairs
from ..schema.labels import LabelSpec, Schema
from ..schema.names import match_label, match_type

NO_RELATION = -1
"""In the place of a label's or an option's number."""
Types = tuple[str, ...] | None
Shown = tuple[str, tuple[str, str]]
"""A gold triplet's label, and the types of its head and tail."""
FEWEST_TO_WIDEN = 10


@dataclass
class Inventory:
    """Option `i` is label `i` from the earlier mention to the later one, and option
    `i + len(labels)` is that label the other way. A symmetric label has only the first."""

    schema: Schema
    types: list[str]
    """Empty if the corpus has no mention types."""
    exclusive: str
    """What holds one triplet at most: a "pair", each "direction" of it, or "none"."""
    both_ways: list[str]
    """Symmetric labels that the corpus writes in both directions, as the output then does."""
    unseen: list[str] = field(default_factory=list)
    """Labels that were added to a trained component, and are closed until it has seen them."""

    def __post_init__(self) -> None:
        self._allowed: dict[Any, np.ndarray] = {}
        self.labels = self.schema.labels
        self._numbers = {label: i for i, label in enumerate(self.labels)}
        self.size = 2 * len(self.labels)
        self.nothing = np.zeros(self.size, dtype=bool)
        self.groups = {"pair": 1, "direction": 2, "none": self.size}[self.exclusive]

    def group(self, option: int) -> int:
        return option * self.groups // self.size

    def option(self, triplet: Triplet) -> int:
        spec = self.schema[triplet.label]
        backward = offsets(triplet.tail) < offsets(triplet.head) and not spec.symmetric
        return self._numbers[spec.label] + backward * len(self.labels)

    def describe(self, option: int) -> tuple[str, bool]:
        """The label, and whether it runs backward."""
        return self.labels[option % len(self.labels)], option >= len(self.labels)

    def vote_options(self, option: int, probability: float, chosen: bool) -> list[Option]:
        label, backward = self.describe(option)
        directions = (False, True) if label in self.both_ways else (backward,)
        once = bool(self.schema[label].symmetric) and label not in self.both_ways
        return [Option(label, way, float(probability), chosen, once) for way in directions]

    def allowed(self, first: str | None, second: str | None) -> np.ndarray:
        """The options open to mentions of these types. Callers must not change the array."""
        if (first, second) not in self._allowed:
            forward = [spec.accepts(first, second, exact=True) for spec in self.schema]
            backward = [
                spec.accepts(second, first, exact=True) and not spec.symmetric
                for spec in self.schema
            ]
            seen = [label not in self.unseen for label in self.labels] * 2
            self._allowed[first, second] = np.array(forward + backward) & seen
        return self._allowed[first, second]

    def see(self, gold: Iterable[Doc]) -> None:
        for doc in gold if self.unseen else ():
            shown = {self.schema[triplet.label].label for triplet in doc._.triplets}
            self.unseen, self._allowed = [x for x in self.unseen if x not in shown], {}

    def judged(self, pair: PairKey, judged: set[PairKey] | None) -> np.ndarray:
        """The options that a gold Doc with these `judged_pairs` says something about."""
        forward, backward = (judged is None or way in judged for way in (pair, pair[::-1]))
        first_half = [forward or (backward and bool(spec.symmetric)) for spec in self.schema]
        return np.array(first_half + [backward] * len(self.labels))

    def gold(self, doc: Doc) -> dict[PairKey, np.ndarray]:
        """The options that hold, for the pairs of a gold Doc that have any."""
        rows: dict[PairKey, np.ndarray] = {}
        for triplet in doc._.triplets:
            if triplet.label not in self.schema:
                raise RelvalError(
                    f"The label {triplet.label!r} was not in the data or schema that this "
                    f"component was initialised with ({', '.join(self.labels)})"
                )
            row = rows.setdefault(triplet.pair, self.nothing.copy())
            row[self.option(triplet)] = True
        return rows

    def extended(self, new: Inventory, shown: Sequence[Shown]) -> Inventory:
        """With the labels and types of a second corpus, which follow the old ones. An old label
        gains only the types that `shown` has often enough to teach: the network has never scored
        it for others. One that knew no mention types goes on without."""

        def own(name: str) -> str:
            return match_type(name, self.types) or name

        def widened(old: Types, label: str, side: int) -> Types:
            seen = Counter(own(e[side]) for x, e in shown if self.schema[x].label == label)
            least = min(FEWEST_TO_WIDEN, seen.total() / 2)
            return old and tuple(sorted({*old, *(name for name in seen if seen[name] >= least)}))

        specs = [
            replace(
                old,
                templates=new.schema[old.label].templates or old.templates,
                head_types=widened(old.head_types, old.label, 0),
                tail_types=widened(old.tail_types, old.label, 1),
            )
            for old in self.schema
        ]
        for spec in new.schema:
            if spec.label not in self.schema:
                head, tail = (
                    tuple(sorted(set(map(own, given)))) if given and self.types else None
                    for given in (spec.head_types, spec.tail_types)
                )
                specs.append(replace(spec, head_types=head, tail_types=tail))
        new_types = map(own, new.types or [UNTYPED])
        types = list(dict.fromkeys([*self.types, *new_types])) if self.types else []
        exclusive = max(self.exclusive, new.exclusive, key=("pair", "direction", "none").index)
        both_ways = [*self.both_ways, *(x for x in new.both_ways if x not in self.schema)]
        return Inventory(Schema(specs), types, exclusive, both_ways, list(self.unseen))

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("types", "exclusive", "both_ways", "unseen")}


def shown_types(corpus: Iterable[tuple[Doc, Sequence[Span]]]) -> Iterator[Shown]:
    for doc, mentions in corpus:
        type_of = {offsets(mention): mention.label_ or UNTYPED for mention in mentions}
        for head, label, tail in {triplet.key for triplet in doc._.triplets}:
            yield label, (type_of[head], type_of[tail])


def infer_inventory(
    corpus: Sequence[tuple[Doc, Sequence[Span]]], given: Schema, exclusive: str
) -> Inventory:
    """Fill in from gold Docs and their mentions whatever `given` and `exclusive` leave open."""
    types: set[str] = set()
    head_types, tail_types = defaultdict(set), defaultdict(set)
    one_way: set[str] = set()
    per_pair: set[frozenset[tuple[str, bool]]] = set()
    both_judged = True
    for label, (head_type, tail_type) in shown_types(corpus):
        head_types[label].add(head_type)
        tail_types[label].add(tail_type)
    for doc, mentions in corpus:
        types.update(mention.label_ or UNTYPED for mention in mentions)
        keys = {triplet.key for triplet in doc._.triplets}
        held = defaultdict(set)
        for head, label, tail in keys:
            held[min(head, tail), max(head, tail)].add((label, tail < head))
            if (tail, label, head) not in keys:
                one_way.add(label)
        per_pair.update(map(frozenset, held.values()))
        judged = judged_pairs(doc) or set()
        both_judged = both_judged and all(pair[::-1] in judged for pair in judged)

    typed = bool(types - {UNTYPED})

    def seen(found: set[str]) -> tuple[str, ...] | None:
        return tuple(sorted(found)) if typed and found and UNTYPED not in found else None

    specs, both_ways = [], []
    respelled = [match_label(label, head_types) or label for label in given.labels]
    for label in dict.fromkeys([*respelled, *sorted(head_types)]):
        spec = replace(given[label], label=label)
        if typed:
            spec = _in_corpus_types(spec, types, label in head_types)
        if label in head_types and label not in one_way and spec.symmetric is not False:
            both_ways.append(label)
        specs.append(
            replace(
                spec,
                head_types=spec.head_types or seen(head_types.get(label, set())),
                tail_types=spec.tail_types or seen(tail_types.get(label, set())),
                symmetric=bool(spec.symmetric) or label in both_ways,
            )
        )
    schema = Schema(specs)
    if exclusive == "auto":
        exclusive = _exclusive(per_pair, schema.symmetric, both_judged)
    return Inventory(schema, sorted(types) if typed else [], exclusive, both_ways)


def _in_corpus_types(spec: LabelSpec, types: Collection[str], has_triplets: bool) -> LabelSpec:
    """With its types spelled as the corpus has them."""

    def respelled(wanted: Types) -> Types:
        if wanted is None:
            return None
        found = [name for name in wanted if name in types]
        others = [name for name in wanted if name not in types]
        found += [name for name in sorted(types) if name not in found and match_type(name, others)]
        if has_triplets and not found:
            raise RelvalError(
                f"The schema's {spec} can never apply: the training data has the mention types "
                f"{', '.join(sorted(types))}"
            )
        return tuple(found) or wanted

    return replace(
        spec, head_types=respelled(spec.head_types), tail_types=respelled(spec.tail_types)
    )


def _exclusive(
    per_pair: Iterable[frozenset[tuple[str, bool]]], symmetric: set[str], both_judged: bool
) -> str:
    # A corpus that judges one direction of a pair (TACRED) can't show that the other is empty.
    exclusive = "pair" if both_judged else "direction"
    for held in per_pair:
        options = {(label, backward and label not in symmetric) for label, backward in held}
        if len(options) > len({backward for _, backward in options}):
            return "none"
        if len(options) > 1:
            exclusive = "direction"
    return exclusive
