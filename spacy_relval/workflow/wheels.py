"""A pipeline's wheel, and beside it this package's, which is not on PyPI."""

import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

from ..errors import RelvalError
from ..files import replacing
from .loading import is_pipeline
from .template import copy_project, project_root

_WHEEL = "Wheel-Version: 1.0\nGenerator: spacy-relval\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheels(pipeline: Path, output: Path) -> list[Path]:
    if not is_pipeline(pipeline):
        raise RelvalError(f"{pipeline} is not a saved pipeline; run the assemble step first")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        _run("spacy", "package", pipeline, scratch, "--build", "none")
        (source,) = scratch.iterdir()
        _run("build", source, "--wheel", "--no-isolation", "--outdir", scratch)
        _run("wheel", "pack", _unpacked_self(scratch / "self"), "--dest-dir", scratch)
        wheels = sorted(scratch.glob("*.whl"))
        for wheel in wheels:
            with replacing(output / wheel.name) as new:
                shutil.move(wheel, new)
    return [output / wheel.name for wheel in wheels]


def _unpacked_self(target: Path) -> Path:
    """The installed package laid out as a wheel, so that it needs neither source nor network."""
    package, installed = Path(__file__).parents[1], distribution("spacy-relval")
    skip = shutil.ignore_patterns("__pycache__", "project")
    shutil.copytree(package, target / package.name, ignore=skip)
    copy_project(project_root(), target / package.name / "project")
    licence = package.parent / "LICENSE"
    files = {
        "METADATA": installed.read_text("METADATA") or installed.read_text("PKG-INFO"),
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt"),
        "top_level.txt": f"{package.name}\n",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or licence.read_text(),
    }
    for name, text in files.items():
        path = target / f"{package.name}-{installed.version}.dist-info" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text or "", encoding="utf-8")
    return target


def _run(*args: str | Path) -> None:
    done = subprocess.run([sys.executable, "-m", *map(str, args)], capture_output=True, text=True)
    if done.returncode:
        print(done.stdout, done.stderr, file=sys.stderr)
        raise RelvalError(f"`python -m {args[0]}` failed; its output is above")
