"""Runs the manual's Python examples, with tiny models in the place of those that they name."""

import re
import shutil
from pathlib import Path

import pytest
import spacy
import toy

from spacy_relval.corpus.docs import write_docbins
from spacy_relval.models.hf import pretrained

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TOY_TEXTS = {
    "Ada Okoye": "Ada",
    "The lamp looks like brass but is plastic.": "Ben founded Acme.",
    "The walls of the barn are oak, but the door is not red.": "Ben founded Acme.",
}
"""In the place of words that the toy pipeline doesn't know."""
FOUND = r"\[Triplet\(head=Ada, label='works_for', tail=Norvane, [^)]*valid=True\)\]"
PRINTS = {
    "README.md": [r"Ben founded Acme 0\.9"],
    "getting-started.md": [r"Ben founded Acme [01]\.\d\d$"],
    "application.md": [
        *("Ada works_for Norvane", "Norvane based_in Oslo", FOUND, r"0\.\d"),
        *(r"\[", FOUND, r"\[\]"),
    ],
    "validating.md": [r"\[\(True, 0\.9", r"\[Triplet\(head=Norvane, label='acquired'"],
    "pictures-and-graphs.md": [],
    "extending.md": [r"1\.0"],
}
"""How each line starts. The toy entailment model doesn't know the examples' verbs."""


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
        write_docbins({Path(f"corpus/{name}/dev.spacy"): toy.gold_docs(spacy.blank("en"), 60)})
    namespace, printed = {}, []
    for example in examples(page):
        for old, new in TOY_TEXTS.items() if "char_span" not in example else ():
            example = example.replace(old, new)
        exec(compile(example, page.name, "exec"), namespace)
        printed += capsys.readouterr().out.splitlines()
    assert len(printed) == len(PRINTS[page.name])
    for line, pattern in zip(printed, PRINTS[page.name], strict=True):
        assert re.match(pattern, line)
    assert page.name != "pictures-and-graphs.md" or "Material" in Path("page.html").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
