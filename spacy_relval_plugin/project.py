"""spaCy's command imports this module before it reads its arguments."""

import sys
from pathlib import Path


def complete_arguments(args: list[str]) -> None:
    """To a `spacy project run` of our project, add the variables that follow from the others.
    Weasel can't derive one, as the name `export` from the path `data/export.json`."""
    if args[1:3] != ["project", "run"]:
        return
    first = next((i for i, arg in enumerate(args) if arg.startswith("--vars.")), len(args))
    step, root, *_ = *(arg for arg in args[3:first] if not arg.startswith("-")), ".", "."
    file = Path(root, "project.yml")
    if file.is_file() and all(x in file.read_bytes() for x in (b"spacy_relval", b"corpus_files")):
        from spacy_relval.cli._project import derived_arguments

        args += derived_arguments(file, step, args[first:])


complete_arguments(sys.argv)
