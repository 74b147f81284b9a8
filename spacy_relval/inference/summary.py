"""The counts with which `validate` and `extract` end."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ..pipeline.candidates.types import never_applies
from ..schema.names import is_usual_type
from ..terminal import counted, printable

VERDICTS, REASONS, OUTSIDE, UNUSED = "verdicts", "reasons", "outside", "unused"
GIVEN, FITTING = "given", "fitting"
"""The types of the mentions that came with a text, and of those among which a label can hold."""
_SHOWN = 10
_HEADINGS = {
    REASONS: "Rejected",
    OUTSIDE: "Labels outside the schema, worded by their names",
    UNUSED: "Mentions of types that no label takes",
}


class Summary:
    def __init__(self) -> None:
        self.documents = 0
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add_document(self, triplets: Iterable[Mapping[str, Any]]) -> None:
        self.documents += 1
        for triplet in triplets:
            verdict = {True: "valid", False: "rejected", None: "not checked"}[triplet["valid"]]
            self.counts[VERDICTS][verdict] += 1
            if verdict == "rejected":
                self.counts[REASONS][triplet.get("reason") or "validity below the threshold"] += 1

    def add_json(self, other: Mapping[str, Any]) -> None:
        self.documents += other["documents"]
        for name, counts in other["counts"].items():
            self.counts[name].update(counts)

    def check_given_types(self) -> None:
        """One known type in a text doesn't show that the others are spelled right."""
        given = self.counts[GIVEN]
        unknown = [name for name in given if name in self.counts[UNUSED]]
        if not self.counts[FITTING] and not all(map(is_usual_type, unknown)):
            raise never_applies("The pipeline", ["any of its labels"], given)

    def __str__(self) -> str:
        verdicts = self.counts[VERDICTS]
        shown = ["valid", "rejected", *["not checked"] * bool(verdicts["not checked"])]
        lines = [
            f"{counted(self.documents, 'document')}, {counted(verdicts.total(), 'triplet')}: "
            + ", ".join(f"{verdicts[name]:,} {name}" for name in shown)
        ]
        for name, heading in _HEADINGS.items():
            counts = self.counts[name].most_common()
            lines += [f"{heading}:"] * bool(counts)
            lines += [
                f"{n:>8,}  {printable(what, 100) or '(no type)'}" for what, n in counts[:_SHOWN]
            ]
            if rest := sum(n for _, n in counts[_SHOWN:]):
                lines.append(f"{rest:>8,}  others")
        return "\n".join(lines)
