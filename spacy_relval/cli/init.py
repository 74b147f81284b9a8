import shlex
from pathlib import Path

import typer

from ..errors import RelvalError
from ..training.template import copy_project, project_files, project_root


def init(directory: Path = typer.Argument(help="Where the project goes.")) -> None:
    """Write a ready spaCy project: project.yml, configs and the starter corpus."""
    root = project_root()
    for file in project_files(root):
        target = directory / file
        if target.exists() and target.read_bytes() != (root / file).read_bytes():
            raise RelvalError(f"{target} exists already and differs; name a new folder")
    if directory.resolve() != root.resolve():
        copy_project(root, directory)
    folder = shlex.quote(str(directory))
    print(
        f"Wrote {directory}. Next: python -m spacy project run all {folder} --vars.corpus starter"
    )
