"""What each filter of `distant` kept."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from ..corpus.raw_text.limits import LONGEST_WORD
from ..corpus.split import PARTS
from ..terminal import as_text, printable

_TEXT = {
    "documents": "documents",
    "words": "words",
    "sentences": "sentences",
    "short": "within the limit of words",
    "can match": "that could match a seed",
    "parsed": "parsed, with those drawn as negatives",
    "duplicates": "duplicates removed",
}
_LABELS = {
    "matched": "matched by a seed",
    "stated": "stated by the wording",
    "distinct": "without duplicates",
    "pair cap": "within the cap for a pair",
    "label cap": "within the cap for a label",
    "validated": "passed by the validator",
    **{part: f"in {part}" for part in PARTS},
}


@dataclass
class Tally:
    text: Counter[str] = field(default_factory=Counter)
    labels: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each step, the labels left after it."""
    parts: dict[str, dict[str, int]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        labels = {step: dict(sorted(self.labels[step].items())) for step in self._steps()}
        text = {
            key: self.text[key] for key in (*_TEXT, "unreadable", "annotated", "annotated used")
        }
        return {"text": text, "labels": labels, "parts": self.parts}

    def __str__(self) -> str:
        text = [[words, f"{self.text[key]:,}"] for key, words in _TEXT.items()]
        if self.text["unreadable"]:
            words = f"paragraphs left out for over {LONGEST_WORD:,} characters without a space"
            text.append([words, f"{self.text['unreadable']:,}"])
        if self.text["annotated"]:
            words = f"of {self.text['annotated']:,} annotated triplets, added to train"
            text.append([words, f"{self.text['annotated used']:,}"])
        names = sorted(self.labels["matched"] + self.labels["train"])
        labels = [["labels", *map(printable, names)]] + [
            [_LABELS[step], *(f"{self.labels[step][name]:,}" for name in names)]
            for step in self._steps()
        ]
        parts = [["part", *self.parts["train"]]] + [
            [part, *(f"{n:,}" for n in counts.values())] for part, counts in self.parts.items()
        ]
        return "\n\n".join(map(as_text, (text, labels, parts)))

    def _steps(self) -> list[str]:
        return [step for step in _LABELS if step in self.labels]
