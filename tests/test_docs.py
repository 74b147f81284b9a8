"""Runs the manual's Python examples, with tiny models in the place of those that they name."""

import re
import shutil
from pathlib import Path

import pytest
import spacy
import toy

from spacy_relval.corpus.docs import write_docbin
from spacy_relval.models.hf import pretrained

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


PRINTED = {}


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(
    page, pipeline_folder, encoder, entailment_model, tmp_path, monkeypatch, capsys
):
    download = pretrained.download

    def tiny(name, kind="AutoModel"):
        return download(encoder if kind == "AutoModel" else entailment_model, kind)

    monkeypatch.setattr(pretrained, "download", tiny)
    monkeypatch.chdir(tmp_path)
    for name in ("conll04", "starter"):
        shutil.copytree(pipeline_folder, f"training/{name}/pipeline")
        write_docbin(toy.gold_docs(spacy.blank("en"), 60), Path(f"corpus/{name}/dev.spacy"))
    namespace = {}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), namespace)
    print(page.name, repr(capsys.readouterr().out), file=open("/tmp/printed", "a"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
