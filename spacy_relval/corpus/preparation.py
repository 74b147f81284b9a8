"""The project's first step: a known corpus, or the user's own, to train, dev and test DocBins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import RelvalError
from ..outputs import guard
from .docs import blank_pipeline, write_parts
from .folder import REPORT, check_source, corpus_outputs, read_report, record_source
from .formats.choice import Format, choose_format, find_format, is_auto
from .load import Corpus, annotation_files, load, read_places
from .record import Record
from .split import PARTS, part_named, split_off

HELD_OUT = 0.1
"""The share of the training records that makes a part which the corpus lacks."""

GIGAWORD = "get Gigaword under licence from https://catalog.ldc.upenn.edu/LDC2011T07"

Parts = Iterator[tuple[str, Corpus]]
"""Each with the part of those records that name none themselves."""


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
) -> None:
    """Write `train.spacy`, `dev.spacy` and `test.spacy`, and print a report."""
    nlp = blank_pipeline(lang)
    known = KNOWN.get(corpus)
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
    parts: dict[str, list[Record]] = {part: [] for part in PARTS}
    for part, loaded in (
        _read_known(known, path, negative_labels)
        if known
        else _read_own(path, format, negative_labels)
    ):
        print(*loaded.report, sep="\n")
        for record in loaded.records:
            parts[record.part or part].append(record)

    if not any(record.relations for record in parts["train"]):
        raise RelvalError(f"{corpus}: the training part has no relations to learn from")
    for part in ("test", "dev"):
        if not parts[part]:
            parts["train"], parts[part] = split_off(parts["train"], HELD_OUT, seed)
            print(f"No {part} part is given: took {HELD_OUT:.0%} of train for it, with seed {seed}")
    write_parts(nlp, {output_dir / f"{part}.spacy": records for part, records in parts.items()})
    record_source(output_dir, path)
    if is_distant:
        (output_dir / REPORT).unlink()


def _read_known(known: KnownCorpus, folder: Path, negative_labels: Sequence[str]) -> Parts:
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
        if known.sizes and len(corpus.records) != known.sizes[i]:
            corpus.report.append(
                f"Warning: the published {name} has {known.sizes[i]:,} records, so this one is "
                f"cut off or changed. {advice}"
            )
        yield part_named(name) or "train", corpus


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


def _read_own(path: Path, format: Format, negative_labels: Sequence[str]) -> Parts:
    """The files and subfolders directly in a folder may be named for their parts."""
    files = annotation_files(path, format) if path.is_dir() else []
    entries = (path / file.relative_to(path).parts[0] for file in files)
    # A brat file is one document, so `training_plan.ann` names no part.
    sources = {e: None if e.suffix == ".ann" else part_named(e.name) for e in entries}
    if "train" not in (named := set(sources.values())):
        has_rest = None in named and len(named) > 1
        sources = (
            {s: part or "train" for s, part in sources.items()} if has_rest else {path: "train"}
        )
    for source, part in sources.items():
        if part is None:
            print(f"Passed over {source}: its name is none of train, dev and test")
        else:
            yield part, load(source, format, negative_labels)
