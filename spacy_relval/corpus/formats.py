"""The annotation formats by name, and reading a file or folder in one of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import RelvalError
from ..files import STDIN, display_name
from . import (
    brat,
    doccano,
    dygie,
    fewrel,
    label_studio,
    native,
    opennre,
    prodigy,
    semeval,
    spert,
    table,
    tacred,
)
from .record import Record


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[Path], Iterator[Record]]
    suffixes: tuple[str, ...]
    """The files of a folder that are read."""
    expects: str
    negative_labels: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    lists_pairs: bool = False
    """Whether a file lists single pairs, and may list only the related ones."""
    if_no_relations: str | None = None
    """The likely cause of an export without relations, for a tool that writes such files."""


_JSON = (".json", ".jsonl", ".ndjson")
FORMATS = (
    Format(
        "semeval",
        semeval.read,
        (".txt",),
        "a numbered sentence with <e1> and <e2> tags, then a line with its label",
        ("Other", "no_relation"),
        ("kbp37", "semeval2010"),
    ),
    Format(
        "tacred",
        tacred.read,
        _JSON,
        "a JSON list of records with token, subj_start, subj_end, obj_start, obj_end and relation",
        ("no_relation",),
        ("retacred", "tacrev"),
    ),
    Format(
        "spert",
        spert.read,
        _JSON,
        "a JSON list of records with tokens, entities and relations",
        aliases=("conll04",),
    ),
    Format(
        "jsonl",
        native.read,
        _JSON,
        "one JSON object a line, with text and triplets",
        aliases=("native", "ndjson"),
    ),
    Format(
        "brat",
        brat.read,
        (".ann",),
        "a folder of .ann files, each beside its .txt file",
        aliases=("standoff", "ann"),
    ),
    Format(
        "label-studio",
        label_studio.read,
        _JSON,
        "Label Studio's JSON export, a list of tasks with data and annotations",
        if_no_relations="Draw relations between regions, and export as JSON (not JSON-MIN)",
    ),
    Format(
        "doccano",
        doccano.read,
        _JSON,
        "doccano's JSONL export, one object a line with text, entities and relations",
        if_no_relations="doccano exports them only from a project with relation labelling "
        "switched on, as JSONL(relation), and some releases leave them out even then",
    ),
    Format(
        "prodigy",
        prodigy.read,
        _JSON,
        "the output of `prodigy db-out`, one task a line with text, relations and answer",
        ("No-rel",),
        if_no_relations="Export a dataset made with rel.manual",
    ),
    Format(
        "dygie",
        dygie.read,
        _JSON,
        "one JSON document a line, with sentences, ner and relations",
        aliases=("dygiepp", "scierc"),
    ),
    Format(
        "opennre",
        opennre.read,
        (".txt", *_JSON),
        "one JSON object a line, with token or text, h, t and relation",
        ("NA", "Other", "no_relation"),
        ("wiki80",),
        lists_pairs=True,
    ),
    Format(
        "fewrel",
        fewrel.read,
        (".json",),
        "a JSON object that gives each relation a list of records with tokens, h and t",
        lists_pairs=True,
    ),
    Format(
        "csv",
        table.read,
        (".csv", ".tsv"),
        "a table with the columns text, head, tail and label",
        ("NA", "Other", "no_relation"),
        ("tsv",),
        lists_pairs=True,
    ),
)
FORMAT_NAMES = ", ".join(format.name for format in FORMATS)


def find_format(name: str) -> Format:
    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower()))

    for format in FORMATS:
        if plain(name) in map(plain, (format.name, *format.aliases)):
            return format
    raise RelvalError(f"The format is {name!r}, but must be one of: {FORMAT_NAMES}")


def is_auto(name: str) -> bool:
    return name.strip().lower() in ("", "auto")


def choose_format(name: str, path: Path) -> Format:
    """The named format. Unnamed, only .jsonl files have one: this library's own."""
    if not is_auto(name):
        return find_format(name)
    if ".jsonl" not in map(plain_suffix, files_under(path) if path.is_dir() else [path]):
        raise RelvalError(
            f"{display_name(path)}: say which format it has, with --format "
            f"(in a project, --vars.format): {FORMAT_NAMES}"
        )
    return find_format("jsonl")


def plain_suffix(path: Path) -> str:
    """The suffix in lower case, before any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def files_under(folder: Path) -> list[Path]:
    """All files at any depth, sorted, less hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )


def list_files(files: Sequence[Path], folder: Path, shown: int = 10) -> str:
    names = ", ".join(file.relative_to(folder).as_posix() for file in files[:shown])
    return names + f" and {len(files) - shown:,} more" * (len(files) > shown)


def read_file(path: Path, format: Format) -> Iterator[Record]:
    """A file's records. A fault in the first may mean the wrong format, and the message says so."""
    if path != STDIN and not path.exists():
        raise RelvalError(f"{path}: no such file or folder")
    records = format.read(path)
    hint = f"The format {format.name} is {format.expects}"
    try:
        first = next(records, None)
    except RelvalError as error:
        raise RelvalError(f"{error}. {hint}") from None
    if first is None:
        raise RelvalError(f"{display_name(path)}: no records. {hint}")
    yield first
    yield from records
