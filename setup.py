"""Copies the spaCy project at the repository's root into the wheel, for `spacy-relval init`."""

import runpy
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithProject(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            template = runpy.run_path("spacy_relval/training/template.py")
            template["copy_project"](Path(), Path(self.build_lib, "spacy_relval", "project"))


setup(cmdclass={"build_py": BuildWithProject})
