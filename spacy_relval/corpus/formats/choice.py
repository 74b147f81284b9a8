"""The annotation formats by name, and reading a file or folder in one of them."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import RelvalError
from ...files import STDIN, as_unicode, display_name, unpacked
from ...schema.names import letters
from ..parsing import fields
from ..record import BROKEN, Record
from . import (
    brat,
    docbin,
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


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[Path], Iterator[Record]]
    suffixes: tuple[str, ...]
    """The files of a folder that are read."""
    expects: str
    negative_labels: tuple[str, ...] = ()
    """Its own labels for no relation. The usual spellings count in every format."""
    aliases: tuple[str, ...] = ()
    lists_pairs: bool = False
    """Whether a file lists single pairs, and may list only the related ones."""
    if_no_relations: str | None = None
    """The likely cause of an export without relations, for a tool that writes such files."""
    standoff: bool = False
    """Whether a file annotates one document, whose text is in a .txt file beside it."""
    merge: Callable[[Sequence[Record]], None] | None = None
    """Leaves out the spare copies, for a tool that exports a document more than once."""

    @property
    def hint(self) -> str:
        return f"The format {self.name} is {self.expects}"


_OTHER = ("NA", "no_relation", "Other", "Others")
"""The benchmarks' negative labels, which stay negative under any new name."""
_JSON = (".json", ".jsonl", ".ndjson")
FORMATS = (
    Format(
        "semeval",
        semeval.read,
        (".txt",),
        "a numbered sentence with <e1> and <e2> tags, then a line with its label",
        _OTHER,
        ("kbp37", "semeval2010"),
    ),
    Format(
        "tacred",
        fields.reader(tacred.fill),
        _JSON,
        "a JSON list of records with token, subj_start, subj_end, obj_start, obj_end and relation",
        _OTHER,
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
        fields.reader(native.fill),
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
        standoff=True,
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
        (*_JSON, ".zip"),
        "doccano's JSONL export, one object a line with text, entities and relations",
        if_no_relations="doccano exports them only from a project with relation labelling "
        "switched on, as JSONL(relation), and some releases leave them out even then",
        merge=doccano.merge_members,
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
        fields.reader(dygie.fill),
        _JSON,
        "one JSON document a line, with sentences, ner and relations",
        aliases=("dygiepp", "scierc"),
    ),
    Format(
        "opennre",
        fields.reader(opennre.fill, opennre.loads),
        (".txt", *_JSON),
        "one JSON object a line, with token or text, h, t and relation",
        _OTHER,
        ("wiki80",),
        lists_pairs=True,
    ),
    Format(
        "fewrel",
        fewrel.read,
        (".json",),
        "a JSON object that gives each relation a list of records with tokens, h and t",
        _OTHER,
        lists_pairs=True,
    ),
    Format(
        "csv",
        table.read,
        (".csv", ".tsv"),
        "a table with the columns text, head, tail and label",
        _OTHER,
        ("tsv",),
        lists_pairs=True,
    ),
    Format(
        "spacy",
        docbin.read,
        (".spacy",),
        "a DocBin with triplets, or with the doc._.rel of spaCy's relation tutorial",
        aliases=("docbin",),
        if_no_relations="Save Docs that have doc._.triplets or doc._.rel with store_user_data=True",
    ),
)
FORMAT_NAMES = ", ".join(format.name for format in FORMATS)


def find_format(name: str) -> Format:
    for format in FORMATS:
        if letters(name) in map(letters, (format.name, *format.aliases)):
            return format
    raise RelvalError(f"The format is {name!r}, but must be one of: {FORMAT_NAMES}")


def is_auto(name: str) -> bool:
    return name.strip().lower() in ("", "auto")


def choose_format(name: str, path: Path) -> Format:
    """The named format. Unnamed, only this library's own files have one: .jsonl and .spacy."""
    if not is_auto(name):
        return find_format(name)
    suffixes = set(map(plain_suffix, files_under(path) if path.is_dir() else [path]))
    for own in ("jsonl", "spacy"):
        if f".{own}" in suffixes:
            return find_format(own)
    raise RelvalError(
        f"{display_name(path)}: say which format it has, with --format "
        f"(in a project, --vars.format): {FORMAT_NAMES}"
    )


def plain_suffix(path: Path) -> str:
    """The suffix in lower case, before any `.gz` or `.bz2`."""
    return unpacked(path).suffix.lower()


def files_under(folder: Path) -> list[Path]:
    """All files at any depth, sorted, less hidden ones.

    Links are followed, unless they lead above the folder or to something that has been seen.
    """
    seen = set(map(str, Path(os.path.realpath(folder)).parents))
    files, waiting = [], deque([folder])
    while waiting:
        path = waiting.popleft()
        if (target := os.path.realpath(path)) in seen:
            continue
        seen.add(target)
        if path.is_dir():
            entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
            # Links wait until last, so that a file goes by its own name.
            waiting.extend(entry for entry in entries if entry.is_symlink())
            waiting.extendleft(entry for entry in entries if not entry.is_symlink())
        elif path.is_file() or not path.exists():  # a dead link is for its reader to report
            files.append(path)
    return sorted(files)


def list_files(files: Sequence[Path], folder: Path, shown: int = 10) -> str:
    names = ", ".join(file.relative_to(folder).as_posix() for file in files[:shown])
    return as_unicode(names) + f" and {len(files) - shown:,} more" * (len(files) > shown)


def read_file(path: Path, format: Format) -> Iterator[Record]:
    """A file's records. A fault before any that is sound may mean the wrong format."""
    if path != STDIN and not path.exists():
        raise RelvalError(f"{path}: no such file or folder")
    is_known = False
    try:
        for record in format.read(path):
            is_known = is_known or record.left_out != BROKEN
            yield record
    except RelvalError as error:
        raise error if is_known else RelvalError(f"{error}. {format.hint}") from None
