"""How project.yml's variables reach a command whole, on any system.

Weasel pastes a variable into the JSON of the scripts, and fails on a `$`, a backslash or a double
quote. spaCy imports this module before it reads its own arguments, through the `spacy_cli` entry
point, so those characters are spelled as `{U+24}` there and spelled back here.
"""

import re
import sys
from pathlib import Path

from ..corpus.sources import check_source
from ..errors import RelvalError
from ..files import unpacked

_MARK = b"python -m spacy_relval --for"


def escape_variables(args: list[str]) -> None:
    """Change in place the arguments of `spacy project run`, if the project is one of ours."""
    if args[1:3] != ["project", "run"]:
        return
    first = next((i for i, arg in enumerate(args) if arg.startswith("--vars.")), len(args))
    files = [Path(folder, "project.yml") for folder in (*args[4:first], ".")]
    project = next((file for file in files if file.is_file()), None)
    if project and _MARK in project.read_bytes():
        args[first:] = map(_escaped, args[first:])


def _escaped(arg: str) -> str:
    """Quotes round a whole value stay, since Weasel reads it as a JSON string."""
    quoted = re.fullmatch(r'(?s)((?:--vars\.\w+=)?")(.*)(")', arg)
    opening, value, closing = quoted.groups() if quoted else ("", arg, "")
    return opening + re.sub(r'[$\\"]', lambda found: f"{{U+{ord(found[0]):X}}}", value) + closing


def project_arguments(args: list[str]) -> list[str]:
    """After `--for CORPUS`, `{name}` stands for the corpus's name. project.yml needs this, since
    it can't take the name out of a path itself. After `--from BASE` too, `{base}` stands for the
    name of the corpus to adapt from."""
    if args[:1] != ["--for"] or len(args) < 2:
        return args
    # On Windows, Weasel leaves an argument's quotes on.
    args = [re.sub(r"""(?s)\A(["'])(.*)\1\Z""", r"\2", arg) for arg in args]
    names, rest = {"{U+24}": "$", "{U+5C}": "\\", "{U+22}": '"'}, args[2:]

    def filled(arg: str) -> str:
        return re.sub("|".join(map(re.escape, names)), lambda match: names[match[0]], arg)

    names["{name}"] = _name(corpus := filled(args[1]))
    is_path = Path(corpus).name != corpus or Path(corpus).is_file()
    if is_path and not (Path(corpus).name == corpus and Path("assets", corpus).exists()):
        check_source(Path("corpus", names["{name}"]), Path(corpus).expanduser())
    if rest[:1] == ["--from"] and len(rest) > 1:
        names["{base}"], rest = _base(filled(rest[1]), names["{name}"]), rest[2:]
    return list(map(filled, rest))


def _name(corpus: str) -> str:
    stem = unpacked(Path(corpus).resolve()).name.lstrip(".")
    return re.sub(r"[^\w.-]+", "_", re.sub(r"\.[A-Za-z]+$", "", stem)) or "corpus"


def _base(given: str, name: str) -> str:
    """Unless it is given, the one pipeline that the distant workflow has trained."""
    trained = [
        path.parent.name
        for path in sorted(Path("training").glob("*/pipeline"))
        if path.parent.name != name
        and (path.parent.name == _name(given) if given else (path.parent / "mentions").exists())
    ]
    if len(trained) > 1:
        raise RelvalError(f"Say which pipeline to adapt, with --vars.base: {', '.join(trained)}")
    if not trained:
        raise RelvalError(
            f"There is no training/{given or 'NAME'}/pipeline to adapt: "
            "run the distant workflow first"
        )
    return trained[0]


escape_variables(sys.argv)
