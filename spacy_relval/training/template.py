"""The files of the spaCy project. setup.py runs this file by itself, so it imports none of ours."""

import shutil
from pathlib import Path


def project_root() -> Path:
    """The copy in the wheel, or in a checkout the original."""
    package = Path(__file__).parents[1]
    return package / "project" if (package / "project").is_dir() else package.parent


def project_files(root: Path) -> list[Path]:
    found = [root / "project.yml", *root.glob("configs/**/*.cfg"), *root.glob("assets/starter/*")]
    return sorted(path.relative_to(root) for path in found)


def copy_project(root: Path, target: Path) -> None:
    for file in project_files(root):
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / file, target / file)
