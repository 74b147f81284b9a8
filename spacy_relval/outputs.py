"""The guard that every command passes before any work: it replaces only its own kind of output."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from .errors import RelvalError
from .files import COMPRESSED, STDIN, is_stream, open_text, read_json, unpacked
from .scratch import PREFIX, sweep

_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", "inputs.sha256"}
"""Release 0.2 wrote the last into what it trained."""
_JSON = r'(?m)^\s*[\[{]\s*["\[{]|\x00'
"""Records of any kind, or UTF-16."""


@dataclass(frozen=True)
class FileKind:
    name: str
    suffixes: tuple[str, ...]
    ours: str
    """A pattern for the opening of a file that we wrote."""
    data: str
    """One for any file with content of this format. It is someone's data unless it is ours."""
    compressible: bool = False


@dataclass(frozen=True)
class FolderKind:
    """A folder that is replaced whole."""

    name: str
    contents: Callable[[Path], set[str] | None]
    """What we put in this folder, as paths within it; None if it isn't of this kind."""


class Output(NamedTuple):
    path: Path | None
    kind: FileKind | FolderKind | None
    """None is a folder that is only added to."""
    by_suffix: bool = True
    """False where the user didn't choose the name for this format, so that it shows no intent."""


RESULTS = FileKind(
    "JSONL of results",
    (".jsonl", ".ndjson"),
    r'"validity":|\A(?!.*"head":).*"triplets": ?\[\]',
    _JSON,
    compressible=True,
)
DOCBIN = FileKind("a DocBin", (".spacy",), r"\Ax\ufffd", _JSON)
SCORES = FileKind(
    "JSON of scores",
    (".json",),
    r'\A\{\s*"format": \d+,\s*"(documents|test|score)":',
    _JSON,
)
PAGE = FileKind(
    "an HTML page of ours",
    (".html", ".htm"),
    r'<script type="application/json" id="data">|content="width=device-width"><title>',
    r"(?i)<(!doctype|html|body|h1|p|div)\b",
)
PLOTS = FileKind("a PNG of plots", (".png",), r"Software\x00spacy-relval", r"(?!)")
GRAPHML = FileKind("GraphML of ours", (".graphml",), r'attr\.name="spellings"', r"<node\b")
TURTLE = FileKind("Turtle of ours", (".ttl",), r"urn:spacy-relval:vocabulary:", r"@prefix|<\w+:")
TABLE = FileKind(
    "a table of edges or nodes",
    (".csv",),
    r'\A"?(head"?,"?label"?,"?tail"?,"?head_type"?,"?tail_type"?,"?count|id:ID"?,"?name"?,"?type'
    r'"?,"?:LABEL|:START_ID.*evidence)',
    r"[,;\t|]",
)


def _pipeline_contents(folder: Path) -> set[str] | None:
    config, meta = folder / "config.cfg", folder / "meta.json"
    if not (config.is_file() and meta.is_file()) or b'"relation_' not in config.read_bytes():
        return None
    found = {config.name, meta.name, "tokenizer", "vocab"}
    for name in read_json(meta).get("components", ()):
        manifest = folder / name / "component.json"
        if manifest.is_file():
            found |= {f"{name}/{file}" for file in (manifest.name, *read_json(manifest)["files"])}
        else:
            found |= {name, f"{name}.json"}  # spaCy's sentencizer adds a suffix
    return found


PIPELINE = FolderKind("a pipeline with relation components", _pipeline_contents)


def guard(outputs: Iterable[Output], inputs: Iterable[str | Path | None] = ()) -> None:
    """Raise unless each output can be written without harm to an input or to anyone's files.
    Of `inputs`, those that are no file or folder, such as a model's name, are passed over."""
    chosen = [(o.path, o) for o in outputs if o.path and o.path != STDIN and not is_stream(o.path)]
    sources = [Path(source) for source in inputs if source and os.path.exists(source)]
    for (one, _), (other, _) in combinations(chosen, 2):
        if _is_same(one, other):
            raise RelvalError(f"{one} is named for two outputs; give each its own name")
    for path, output in chosen:
        _check_apart(path, output, sources)
        _check_writable(path)
        for folder in (path.resolve().parent, path):
            sweep(folder)
        if isinstance(output.kind, FileKind):
            _check_file(path, output.kind, output.by_suffix)
        elif path.exists() and not path.is_dir():
            raise RelvalError(f"{path} is a file; name a folder to write")
        elif output.kind and path.exists():
            _check_folder(path, output.kind)


def _is_same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()


def _check_apart(path: Path, output: Output, sources: Sequence[Path]) -> None:
    place = path.resolve()
    for source in sources:
        if _is_same(path, source):
            raise RelvalError(f"{path} is also the input; give the output another name")
        linked = {link.resolve() for link in source.rglob("*") if link.is_symlink()}
        linked -= set(source.resolve().parents)
        if any(map(place.is_relative_to, (source.resolve(), *linked))):
            raise RelvalError(f"{path} lies in the input {source}; name a place outside it")
    if isinstance(output.kind, FolderKind):
        for source in (*sources, Path.cwd()):
            if source.resolve().is_relative_to(place):
                raise RelvalError(f"{path} holds {source}, so it won't be replaced")


def _check_writable(path: Path) -> None:
    place = path.resolve()
    above = next(folder for folder in place.parents if folder.exists() or folder == folder.parent)
    if not above.is_dir():
        raise RelvalError(f"{path} can't be written: {above} is a file")
    if not os.access(place if place.is_dir() else above, os.W_OK):
        raise RelvalError(f"{path} can't be written: the folder is read-only")
    if place.exists() and not place.stat().st_mode & stat.S_IWUSR:
        raise RelvalError(f"{path} is read-only, so it won't be replaced")


def _check_file(path: Path, kind: FileKind, by_suffix: bool) -> None:
    if path.is_dir():
        raise RelvalError(f"{path} is a folder; name a file to write")
    is_packed = unpacked(path) != path
    suffix = (unpacked(path) if kind.compressible else path).suffix.lower()
    if (by_suffix or is_packed) and suffix not in ("", *kind.suffixes):
        packed = f", and {' or '.join(COMPRESSED)} to compress it" * kind.compressible
        raise RelvalError(
            f"{path}: this is {kind.name}; end the name in {kind.suffixes[0]}{packed}"
        )
    if not path.exists() or not path.stat().st_size:
        return
    opening = _opening(path)
    if re.search(kind.ours, opening, re.DOTALL):
        return
    if not (by_suffix and suffix) or re.search(kind.data, opening):
        raise RelvalError(
            f"{path} exists and is not {kind.name}, so it won't be replaced; "
            "delete it or name another file"
        )


def _opening(path: Path) -> str:
    try:
        with open_text(path, errors="replace") as stream:
            return "".join(islice(stream, 500))
    except RelvalError, OSError:  # a compressed file that was cut off
        return ""


def _check_folder(folder: Path, kind: FolderKind) -> None:
    own = kind.contents(folder)
    if others := list(islice(_others(folder, folder, own or set()), 3)):
        found = f"is not {kind.name}" if own is None else f"also holds {', '.join(others)}"
        advice = "name a new folder" if own is None else "move that away, or name a new folder"
        raise RelvalError(f"{folder} exists and {found}, so it won't be replaced; {advice}")


def _others(folder: Path, root: Path, own: set[str]) -> Iterator[str]:
    for entry in sorted(folder.iterdir()):
        name = entry.relative_to(root).as_posix()
        if any(path.startswith(f"{name}/") for path in own) and entry.is_dir():
            yield from _others(entry, root, own)
        elif name not in own and entry.name not in _LITTER and not entry.name.startswith(PREFIX):
            yield name
