"""Text and seeds to train, dev and test DocBins."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from spacy.language import Language
from spacy.util import minibatch
from spacy.vocab import Vocab
from tqdm import tqdm

from spacy_relval_plugin.settings import Count

from ..batching import by_size
from ..corpus import folder
from ..corpus.docs import write_docbins
from ..corpus.folder import corpus_outputs, record_source
from ..corpus.raw_text.files import read_texts
from ..corpus.split import PARTS
from ..doc.triplets import span_json
from ..errors import RelvalError, check_fields
from ..files import replacing, write_json
from ..inference.validation import ROWS_PER_SHARD, ValidateJob
from ..outputs import PIPELINE, FileKind, Output
from ..schema.labels import Schema
from ..sharding.shards import Shards
from .annotated import annotated_sentences
from .labelling import SHARD_CHARACTERS, LabelJob
from .ledger import Ledger, scratch_database
from .seeds.load import Seeds
from .selection import Splitter, capped, negatives
from .sentence import Sentence
from .tally import Tally

_KINDS = _LABELLED, _NEAR_MISS, _PLAIN = "labelled", "near miss", "plain"
_OWNERS = FileKind("a file that `distant` wrote", (".json",), r'\A\{\s*"train": \[', "")


@dataclass(frozen=True)
class DistantSettings:
    max_distance: Count = 6
    max_words: Annotated[int, 1] = 150
    per_pair: Count = 10
    per_label: Count = 0
    negatives: Annotated[float, 0] = 0.3
    split: Literal["pairs", "shuffle"] = "pairs"
    labels: Literal["stated", "matched"] = "stated"
    seed: int = 0

    def __post_init__(self) -> None:
        check_fields(self)

    @property
    def takes_every_match(self) -> bool:
        return self.labels == "matched"


def distant_outputs(output: Path) -> list[Output]:
    is_ours = folder.read_report(output) is not None or (output / folder.OWNERS).exists()
    side = FileKind("a file that `distant` wrote", (".json",), "" if is_ours else "(?!)", "")
    return [
        *corpus_outputs(output),
        Output(output / folder.MENTIONS, PIPELINE),
        Output(output / folder.SCHEMA, side),
        Output(output / folder.OWNERS, _OWNERS),
    ]


def with_schema(seeds: Seeds, schema: Schema) -> list[dict[str, Any]]:
    """The seeds' labels, with what the schema says of them."""
    return [
        {**spec, **schema[spec["label"]].to_json(), "label": spec["label"]}
        for spec in seeds.schema()
    ]


@dataclass
class Labelling:
    source: Path
    output: Path
    seeds: Seeds
    schema: list[dict[str, Any]]
    settings: DistantSettings
    shards: Shards
    tally: Tally = field(default_factory=Tally)

    def run(
        self, parser: str, check: ValidateJob | None, after: Path | None, annotated: Sequence[Path]
    ) -> None:
        """`check` discards the labels that it finds invalid. The sentences and pairs of the corpus
        `after` stay in the parts that they have there. `annotated` texts join the training part."""
        owners, settings = folder.read_owners(after) if after else {}, self.settings
        job = LabelJob(self.seeds, parser, settings.max_distance, settings.max_words)
        texts = tqdm((text.text for text in read_texts(self.source)), unit="doc", disable=None)
        tally, finder, given = self.tally, job.mention_finder(), list[Sentence]()
        if annotated and not settings.takes_every_match:
            labels = [spec["label"] for spec in self.schema]
            given, tally.text["annotated"] = annotated_sentences(
                annotated, finder, labels, settings.max_distance
            )
            given = self._share_of(given)
        with scratch_database(self.output) as database:
            ledger = Ledger(database, settings.seed)
            for result in self.shards.run(job, by_size(texts, len, SHARD_CHARACTERS)):
                tally.text.update(result["counts"])
                self._enter(result["sentences"], ledger)
            drawn, near_misses, plain = (map(self._sentence, ledger.shuffled(k)) for k in _KINDS)
            taken = Counter(label.label for sentence in given for label in sentence.labels)
            labelled = capped(drawn, settings.per_pair, settings.per_label, tally.labels, taken)
            if check and labelled:
                labelled = self._checked(labelled, check)
            if not labelled:
                raise RelvalError(f"{self.source}: {self._why_nothing_is_labelled()}")
            unlabelled = negatives(near_misses, plain, round(settings.negatives * len(labelled)))

        splitter = Splitter(owners, by_pair=settings.split == "pairs")
        splitter.add(given, only="train")
        tally.text["annotated used"] = sum(len(each.labels) for each in splitter.parts["train"])
        splitter.add(labelled + unlabelled)
        self._write(splitter, finder)
        record_source(self.output, self.source)
        self.shards.remove(keep_used=True)

    def _share_of(self, given: list[Sentence]) -> list[Sentence]:
        """The annotated sentences fill up to half of each label's cap. Those without a label are
        thinned out as much as the others."""
        if not self.settings.per_label:
            return given
        drawn = random.Random(self.settings.seed).sample(given, len(given))
        labelled, others = [s for s in drawn if s.labels], [s for s in drawn if not s.labels]
        kept = capped(labelled, 0, max(1, self.settings.per_label // 2), defaultdict(Counter))
        return kept + others[: len(others) * len(kept) // max(1, len(labelled))]

    def _sentence(self, row: dict[str, Any]) -> Sentence:
        return Sentence.from_row(row, self.settings.max_distance, self.settings.takes_every_match)

    def _enter(self, rows: Iterable[dict[str, Any]], ledger: Ledger) -> None:
        counts = self.tally.labels
        for row in rows:
            sentence = self._sentence(row)
            matched = (label for _, _, label, seeded, stated in row["findings"] if seeded or stated)
            if self.settings.takes_every_match:
                counts["matched"].update(finding.label for finding in sentence.labels)
            else:
                counts["matched"].update(matched)
                counts["stated"].update(finding.label for finding in sentence.labels)
            kind = _LABELLED if sentence.labels else _NEAR_MISS if sentence.near_misses else _PLAIN
            if sentence.labels or sentence.unrelated:
                self.tally.text["duplicates"] += not ledger.add(sentence.key, kind, row)

    def _checked(self, sentences: Sequence[Sentence], job: ValidateJob) -> list[Sentence]:
        """A discarded label's pair becomes unknown: the validator errs too often for a negative."""
        vocab = Vocab()

        def row(sentence: Sentence) -> list[Any]:
            doc, spans = sentence.blank_doc(vocab)
            ends = list(map(span_json, spans))
            triplets = [
                {"head": ends[f.head], "label": f.label, "tail": ends[f.tail]}
                for f in sentence.labels
            ]
            return ["a labelled sentence", {"text": doc.text, "triplets": triplets}]

        results = self.shards.run(job, minibatch(map(row, sentences), ROWS_PER_SHARD))
        rows = (checked for result in results for checked in result["rows"])
        for sentence, done in zip(tqdm(sentences, "validating", disable=None), rows, strict=True):
            verdicts = zip(sentence.labels, done["triplets"], strict=True)
            sentence.labels = [label for label, verdict in verdicts if verdict["valid"]]
            self.tally.labels["validated"].update(label.label for label in sentence.labels)
        return [sentence for sentence in sentences if sentence.labels]

    def _why_nothing_is_labelled(self) -> str:
        if "validated" in self.tally.labels:
            return "the validator discarded every label that the seeds gave"
        if matched := self.tally.labels["matched"].total():
            return (
                f"the wording states none of the seeds' {matched:,} matches; "
                "--labels matched takes them all the same"
            )
        return (
            f"the seeds match nothing in its {self.tally.text['short']:,} sentences. A pair's "
            f"words must be at most {self.settings.max_distance} tokens apart (--max-distance)"
        )

    def _write(self, splitter: Splitter, finder: Language) -> None:
        tally, output, owners = self.tally, self.output, splitter.owners
        vocab, bare, files = Vocab(), self.settings.takes_every_match, {}
        for part, sentences in splitter.parts.items():
            tally.labels[part].update(f.label for sentence in sentences for f in sentence.labels)
            tally.parts[part] = {
                "sentences": len(sentences),
                "without a label": sum(not sentence.labels for sentence in sentences),
                "triplets": tally.labels[part].total(),
                "unrelated pairs": sum(len(sentence.unrelated) for sentence in sentences),
            }
            files[output / f"{part}.spacy"] = (each.to_doc(vocab, bare) for each in sentences)
        write_docbins(files)
        with replacing(output / folder.MENTIONS) as new:
            finder.to_disk(new)
        report = {"format": folder.FORMAT, "settings": asdict(self.settings)}
        for name, content in {
            folder.SCHEMA: [spec for spec in self.schema if tally.labels["train"][spec["label"]]],
            folder.OWNERS: {p: sorted(k for k, v in owners.items() if v == p) for p in PARTS},
            folder.REPORT: report | {"seeds": self.seeds.counts} | tally.to_json(),
        }.items():
            write_json(output / name, content)
