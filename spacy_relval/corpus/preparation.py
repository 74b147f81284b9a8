"""The project's first step: a known corpus, or the user's own, to train, dev and test DocBins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import RelvalError
from ..outputs import guard
from .docs import blank_pipeline, record_to_doc, write_docbins
from .folder import REPORT, read_report
from .formats.choice import Format, choose_format, find_format, is_auto
from .load import annotation_files, describe_output, load, read_places
from .record import Record
from .sources import check_source, corpus_outputs, record_source
from .split import PARTS, part_named, split_off

HELD_OUT = 0.1
"""The share of the training records that makes a part which the corpus lacks."""

GIGAWORD = "get Gigaword under licence from https://catalog.ldc.upenn.edu/LDC2011T07"

Sources = list[tuple[Path, str | None]]
"""Files or folders, each with its part, or None where its name gives none."""


@dataclass(frozen=True)
class KnownCorpus:
    format: str
    layouts: tuple[tuple[str, ...], ...]
    """The sets of files that it may come as."""
    origin: str
    sizes: tuple[int, ...] = ()
    """Records in each file, for a format that doesn't show when it is cut off."""


KNOWN = {
    "semeval": KnownCorpus(
        "semeval",
        (("TRAIN_FILE.TXT", "TEST_FILE_FULL.TXT"),),
        "Run `python -m spacy project assets`, or get it from "
        "https://github.com/sahitya0000/Relation-Classification",
        (8000, 2717),
    ),
    "tacred": KnownCorpus(
        "tacred",
        (("train.json", "dev.json", "test.json"),),
        "Get TACRED under licence from https://catalog.ldc.upenn.edu/LDC2018T24",
    ),
    "conll04": KnownCorpus(
        "spert",
        (("conll04.json",), ("conll04_train.json", "conll04_dev.json", "conll04_test.json")),
        "Run `python -m spacy project assets`, or get it from https://github.com/btaille/sincere",
    ),
    "starter": KnownCorpus(
        "jsonl",
        (("train.jsonl", "dev.jsonl", "test.jsonl"),),
        "Copy it from assets/starter in a project that `spacy-relval init DIR` wrote",
    ),
}


def prepare_corpus(
    corpus: str,
    output_dir: Path,
    assets: Path,
    format_name: str = "auto",
    lang: str = "en",
    seed: int = 0,
    negative_labels: Sequence[str] = (),
) -> Iterator[str]:
    """Write `train.spacy`, `dev.spacy` and `test.spacy`, yielding a report line by line."""
    nlp = blank_pipeline(lang)
    known = KNOWN.get(corpus)
    parts: dict[str, list[Record]] = {part: [] for part in PARTS}
    if known and not is_auto(format_name) and find_format(format_name).name != known.format:
        known = None
    if_absent = (
        f"The corpus {corpus!r} is no file or folder, here or in {assets}, "
        f"and is none of: {', '.join(KNOWN)}"
    )
    path = assets / corpus if known else _find(corpus, assets, if_absent)
    format = find_format(known.format) if known else choose_format(format_name, path)
    guard(corpus_outputs(output_dir), [] if known else read_places(path, format))
    check_source(output_dir, path)
    is_distant = read_report(output_dir) is not None
    if known:
        yield from _read_known(known, path, negative_labels, parts)
    else:
        yield from _read_own(path, format, negative_labels, parts)

    if not any(record.relations for record in parts["train"]):
        raise RelvalError(f"{corpus}: the training part has no relations to learn from")
    for part in ("test", "dev"):
        if not parts[part]:
            parts["train"], parts[part] = split_off(parts["train"], HELD_OUT, seed)
            yield f"No {part} part is given: took {HELD_OUT:.0%} of train for it, with seed {seed}"
    outputs = {output_dir / f"{part}.spacy": records for part, records in parts.items()}
    write_docbins({file: (record_to_doc(nlp, r) for r in rs) for file, rs in outputs.items()})
    record_source(output_dir, path)
    if is_distant:
        (output_dir / REPORT).unlink()
    for path, records in outputs.items():
        yield describe_output(path, records)
        if not any(record.relations for record in records):
            yield f"Warning: {path} has no triplets, so scores on it will mean nothing"


def _read_known(
    known: KnownCorpus, folder: Path, negative_labels: Sequence[str], parts: dict[str, list[Record]]
) -> Iterator[str]:
    names = max(known.layouts, key=lambda names: any((folder / n).is_file() for n in names))
    advice = f"{known.origin}, and put {', '.join(names)} in {folder}"
    for i, name in enumerate(names):
        path = folder / name
        if not path.is_file() or not path.stat().st_size:
            raise RelvalError(f"{path} is {'empty' if path.is_file() else 'missing'}. {advice}")
        try:
            corpus = load(path, find_format(known.format), negative_labels)
        except RelvalError as error:
            raise RelvalError(f"{error}. The file may be cut off. {advice}") from None
        yield from corpus.report
        if known.sizes and len(corpus.records) != known.sizes[i]:
            yield (
                f"Warning: the published {name} has {known.sizes[i]:,} records, so this one is "
                f"cut off or changed. {advice}"
            )
        for record in corpus.records:
            parts[record.part or part_named(name) or "train"].append(record)


def find_text(name: str, assets: Path | None) -> Path:
    """Raw text by its path, or by its name in the project's assets."""
    if assets is None:
        return Path(name)
    origin = f" ({GIGAWORD})" if name == "gigaword" else ""
    return _find(name, assets, f"There is no text at {name}: put it in {assets / name}{origin}")


def _find(name: str, assets: Path, if_absent: str) -> Path:
    as_path = Path(name).expanduser()
    for path in (assets / name, as_path) if name == as_path.name else (as_path, assets / name):
        if name.strip() and path.exists():
            return path
    raise RelvalError(if_absent)


def _read_own(
    path: Path,
    format: Format,
    negative_labels: Sequence[str],
    parts: dict[str, list[Record]],
) -> Iterator[str]:
    sources = _sources(path, format)
    named = {part for _, part in sources}
    if "train" not in named:
        has_rest = None in named and len(named) > 1
        sources = [(s, part or "train") for s, part in sources] if has_rest else [(path, "train")]
    for source, part in sources:
        if part is None:
            yield f"Passed over {source}: its name is none of train, dev and test"
            continue
        corpus = load(source, format, negative_labels)
        yield from corpus.report
        for record in corpus.records:
            parts[record.part or part].append(record)


def _sources(path: Path, format: Format) -> Sources:
    """The files and subfolders directly in a folder that hold annotations."""
    if not path.is_dir():
        return []
    entries = dict.fromkeys(
        path / file.relative_to(path).parts[0] for file in annotation_files(path, format)
    )
    # A brat file is one document, so `training_plan.ann` names no part.
    return [(e, None if e.suffix == ".ann" else part_named(e.name)) for e in entries]
