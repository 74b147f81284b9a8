"""A pipeline's wheel, and beside it this package's, which is not on PyPI."""

import re
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from importlib.metadata import distribution
from pathlib import Path

import spacy_relval_plugin

from ..errors import RelvalError
from ..files import read_json, replacing
from ..outputs import Output, guard
from ..pipeline.loading import is_pipeline, without_saved_code
from .template import copy_project, project_root

UNCHOSEN_VERSION = "0.1.0"
_OUR_VERSION = re.compile(r"0\.1\.(0|\d{14})")
_WHEEL = "Wheel-Version: 1.0\nGenerator: spacy-relval\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheels(pipeline: Path, output: Path) -> list[Path]:
    if not is_pipeline(pipeline):
        raise RelvalError(f"{pipeline} is not a saved pipeline; run the assemble step first")
    guard([Output(output, None)], [pipeline])
    with tempfile.TemporaryDirectory() as folder, without_saved_code(pipeline) as copy:
        scratch = Path(folder)
        for extra in pipeline.iterdir():  # such as a README or a licence
            if extra.is_file() and not (copy / extra.name).exists():
                shutil.copy(extra, copy)
        _run("spacy", "package", copy, scratch, "--build", "none", "--version", _version(pipeline))
        (source,) = scratch.iterdir()
        _run("build", source, "--wheel", "--no-isolation", "--outdir", scratch)
        _run("wheel", "pack", _unpacked_self(scratch / "self"), "--dest-dir", scratch)
        wheels = sorted(scratch.glob("*.whl"))
        for wheel in wheels:
            with replacing(output / wheel.name) as new:
                shutil.move(wheel, new)
            _remove_superseded(output / wheel.name)
    return [output / wheel.name for wheel in wheels]


def _version(pipeline: Path) -> str:
    """pip passes over a wheel whose version is installed, so each saving gets a higher one."""
    given = read_json(pipeline / "meta.json").get("version", UNCHOSEN_VERSION)
    if given not in (UNCHOSEN_VERSION, "0.0.0"):
        return given
    saved = max(file.stat().st_mtime for file in pipeline.rglob("*") if file.is_file())
    return f"0.1.{datetime.fromtimestamp(saved, UTC):%Y%m%d%H%M%S}"


def _remove_superseded(wheel: Path) -> None:
    """pip can't install a folder's wheels while it has two of one pipeline."""
    name, version, tags = wheel.name.split("-", 2)
    if _OUR_VERSION.fullmatch(version) and name != "spacy_relval":
        for other in wheel.parent.glob(f"{name}-*-{tags}"):
            if other != wheel and _OUR_VERSION.fullmatch(other.name.split("-")[1]):
                other.unlink()


def _unpacked_self(target: Path) -> Path:
    """The installed package laid out as a wheel, so that it needs neither source nor network."""
    package, installed = Path(__file__).parents[1], distribution("spacy-relval")
    skip = shutil.ignore_patterns("__pycache__", "project")
    packages = [package, Path(spacy_relval_plugin.__file__).parent]
    for each in packages:
        shutil.copytree(each, target / each.name, ignore=skip)
    copy_project(project_root(), target / package.name / "project")
    licence = package.parent / "LICENSE"
    files = {
        "METADATA": installed.read_text("METADATA") or installed.read_text("PKG-INFO"),
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt"),
        "top_level.txt": "".join(f"{each.name}\n" for each in packages),
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or licence.read_text(),
    }
    for name, text in files.items():
        path = target / f"{package.name}-{installed.version}.dist-info" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text or "", encoding="utf-8")
    return target


def _run(*args: str | Path) -> None:
    command = [sys.executable, "-X", "utf8", "-m", *map(str, args)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        print(done.stdout, done.stderr, file=sys.stderr)
        raise RelvalError(f"`python -m {args[0]}` failed; its output is above")
