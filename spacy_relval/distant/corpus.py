"""Text and seeds to train, dev and test DocBins."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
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


def label_corpus(
    source: Path,
    output: Path,
    seeds: Seeds,
    schema: list[dict[str, Any]],
    parser: str,
    settings: DistantSettings,
    shards: Shards,
    check: ValidateJob | None = None,
    after: Path | None = None,
    annotated: Sequence[Path] = (),
) -> Tally:
    """`check` discards the labels that it finds invalid. The sentences and pairs of the corpus
    `after` stay in the parts that they have there. `annotated` texts join the training part."""
    owners = folder.read_owners(after) if after else {}
    job = LabelJob(seeds, parser, settings.max_distance, settings.max_words)
    texts = tqdm((text.text for text in read_texts(source)), unit="doc", disable=None)
    tally, finder, given = Tally(), job.mention_finder(), list[Sentence]()
    if annotated and not settings.takes_every_match:
        labels = [spec["label"] for spec in schema]
        given, tally.text["annotated"] = annotated_sentences(
            annotated, finder, labels, settings.max_distance
        )
        given = _share_of(given, settings)
    with scratch_database(output) as database:
        ledger = Ledger(database, settings.seed)
        for result in shards.run(job, by_size(texts, len, SHARD_CHARACTERS)):
            tally.text.update(result["counts"])
            _enter(result["sentences"], ledger, settings, tally)

        def drawn(kind: str) -> Iterator[Sentence]:
            return (_sentence(row, settings) for row in ledger.shuffled(kind))

        taken = Counter(label.label for sentence in given for label in sentence.labels)
        labelled = capped(
            drawn("labelled"), settings.per_pair, settings.per_label, tally.labels, taken
        )
        if check and labelled:
            labelled = _checked(labelled, check, shards, tally)
        if not labelled:
            raise _nothing_labelled(source, settings, tally)
        n_negatives = round(settings.negatives * len(labelled))
        unlabelled = negatives(drawn("near miss"), drawn("plain"), n_negatives)

    splitter = Splitter(owners, by_pair=settings.split == "pairs")
    splitter.add(given, only="train")
    tally.text["annotated used"] = sum(len(each.labels) for each in splitter.parts["train"])
    splitter.add(labelled + unlabelled)
    _write(output, splitter, finder, seeds, schema, settings, tally)
    record_source(output, source)
    shards.remove(keep_used=True)
    return tally


def _share_of(given: Sequence[Sentence], settings: DistantSettings) -> list[Sentence]:
    """The annotated sentences fill up to half of each label's cap. Those without a label are
    thinned out as much as the others."""
    if not settings.per_label:
        return list(given)
    drawn = random.Random(settings.seed).sample(given, len(given))
    labelled, others = [s for s in drawn if s.labels], [s for s in drawn if not s.labels]
    kept = capped(labelled, 0, max(1, settings.per_label // 2), defaultdict(Counter))
    return kept + others[: len(others) * len(kept) // max(1, len(labelled))]


def _sentence(row: dict[str, Any], settings: DistantSettings) -> Sentence:
    return Sentence.from_row(row, settings.max_distance, settings.takes_every_match)


def _enter(
    rows: Iterable[dict[str, Any]], ledger: Ledger, settings: DistantSettings, tally: Tally
) -> None:
    for row in rows:
        sentence = _sentence(row, settings)
        matched = (label for _, _, label, seeded, stated in row["findings"] if seeded or stated)
        if settings.takes_every_match:
            tally.labels["matched"].update(finding.label for finding in sentence.labels)
        else:
            tally.labels["matched"].update(matched)
            tally.labels["stated"].update(finding.label for finding in sentence.labels)
        kind = "labelled" if sentence.labels else "near miss" if sentence.near_misses else "plain"
        if sentence.labels or sentence.unrelated:
            tally.text["duplicates"] += not ledger.add(sentence.key, kind, row)


def _checked(
    sentences: Sequence[Sentence], job: ValidateJob, shards: Shards, tally: Tally
) -> list[Sentence]:
    """A discarded label's pair becomes unknown: the validator errs too often to make negatives."""
    vocab = Vocab()

    def row(sentence: Sentence) -> list[Any]:
        doc, spans = sentence.blank_doc(vocab)
        triplets = [
            {"head": span_json(spans[f.head]), "label": f.label, "tail": span_json(spans[f.tail])}
            for f in sentence.labels
        ]
        return ["a labelled sentence", {"text": doc.text, "triplets": triplets}]

    results = shards.run(job, minibatch(map(row, sentences), ROWS_PER_SHARD))
    rows = tqdm(
        (r for done in results for r in done["rows"]), "validating", len(sentences), disable=None
    )
    for sentence, checked in zip(sentences, rows, strict=True):
        verdicts = zip(sentence.labels, checked["triplets"], strict=True)
        sentence.labels = [label for label, verdict in verdicts if verdict["valid"]]
        tally.labels["validated"].update(label.label for label in sentence.labels)
    return [sentence for sentence in sentences if sentence.labels]


def _nothing_labelled(source: Path, settings: DistantSettings, tally: Tally) -> RelvalError:
    matched = tally.labels["matched"].total()
    if "validated" in tally.labels:
        return RelvalError(f"{source}: the validator discarded every label that the seeds gave")
    if matched:
        return RelvalError(
            f"{source}: the wording states none of the seeds' {matched:,} matches; "
            "--labels matched takes them all the same"
        )
    return RelvalError(
        f"{source}: the seeds match nothing in its {tally.text['short']:,} sentences. A pair's "
        f"words must be at most {settings.max_distance} tokens apart (--max-distance)"
    )


def _write(
    output: Path,
    splitter: Splitter,
    finder: Language,
    seeds: Seeds,
    schema: list[dict[str, Any]],
    settings: DistantSettings,
    tally: Tally,
) -> None:
    for part, sentences in splitter.parts.items():
        tally.labels[part].update(f.label for sentence in sentences for f in sentence.labels)
        tally.parts[part] = {
            "sentences": len(sentences),
            "without a label": sum(not sentence.labels for sentence in sentences),
            "triplets": tally.labels[part].total(),
            "unrelated pairs": sum(len(sentence.unrelated) for sentence in sentences),
        }
    vocab, bare = Vocab(), settings.takes_every_match
    write_docbins(
        {
            output / f"{part}.spacy": (sentence.to_doc(vocab, bare) for sentence in sentences)
            for part, sentences in splitter.parts.items()
        }
    )
    with replacing(output / folder.MENTIONS) as new:
        finder.to_disk(new)
    report = {"format": folder.FORMAT, "settings": asdict(settings), "seeds": seeds.counts}
    for name, content in {
        folder.SCHEMA: [spec for spec in schema if tally.labels["train"][spec["label"]]],
        folder.OWNERS: {p: sorted(k for k, v in splitter.owners.items() if v == p) for p in PARTS},
        folder.REPORT: report | tally.to_json(),
    }.items():
        write_json(output / name, content)
