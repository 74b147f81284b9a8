"""The annotation formats by name, and reading a file or folder in one of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import RelvalError
from ..files import STDIN, display_name
from . import native, semeval, spert, tacred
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
)
FORMAT_NAMES = ", ".join(format.name for format in FORMATS)


def find_format(name: str) -> Format:
    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower()))

    for format in FORMATS:
        if plain(name) in map(plain, (format.name, *format.aliases)):
            return format
    raise RelvalError(f"The format is {name!r}, but must be one of: {FORMAT_NAMES}")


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
