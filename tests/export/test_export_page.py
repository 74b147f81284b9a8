"""`render`, as far as it can be checked without a browser."""

import json
import re
from pathlib import Path

import pytest
import spacy

from spacy_relval import RelvalError, Triplet
from spacy_relval.cli import main
from spacy_relval.export import page as page_module
from spacy_relval.export.page import render

STARTER = Path(__file__).parents[2] / "assets" / "starter" / "dev.jsonl"


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def test_the_page_is_self_contained_and_text_cannot_end_its_script(nlp):
    doc = nlp("</script><!-- <script> table")
    doc._.triplets = [Triplet(doc[-1:], "</script>", doc[:1])]
    page = render(doc, title="</title><script>")
    assert isinstance(page, str) and page == render(iter([doc]), title="</title><script>")
    assert page.count("<script") == page.count("</script") == 2
    assert re.findall(r"https?://[^\"]*", page) == ["http://www.w3.org/2000/svg"]
    assert data_of(page)["documents"][0]["text"] == doc.text


@pytest.mark.parametrize(
    "facts, slider",
    [
        ([{"validity": 0.9, "valid": True}, {"validity": 0.1, "valid": False}], ("validity", 0.5)),
        ([{"validity": 0.9, "valid": True}, {"validity": 0.7, "valid": False}], ("validity", 0.71)),
        ([{"score": 0.9}], ("score", 0)),
        ([{"score": 12}], (None, 0)),
        ([{}], (None, 0)),
    ],
)
def test_the_slider_fits_the_numbers_there_are(nlp, facts, slider):
    doc = nlp("oak table")
    doc._.triplets = [Triplet(doc[1:], f"r{i}", doc[:1], **each) for i, each in enumerate(facts)]
    data = data_of(render(doc))
    assert (data["measure"], data["start"]) == slider


def test_render_wants_docs(nlp):
    for wrong in ["A text.", nlp("A span.")[:], None, [{"text": ""}]]:
        with pytest.raises(RelvalError, match="Expected a Doc"):
            render(wrong)


def test_a_page_too_large_is_refused_with_a_way_round(nlp, tmp_path, monkeypatch):
    monkeypatch.setattr(page_module, "MAX_MARKS", 20)
    with pytest.raises(RelvalError, match=r"limit is 20 .*docs\[:20\].*force=True"):
        render([nlp("A text.")] * 21)

    def run(*options):
        with pytest.raises(SystemExit) as stop:
            main(["render", str(STARTER), "--output", str(tmp_path / "page.html"), *options])
        return stop.value.code

    advice = re.search(r"limit is 20 .*(--documents) (1-(\d+))", run())
    assert not (tmp_path / "page.html").exists()
    for options, count in [(advice.group(1, 2), int(advice[3])), (["--force"], 89)]:
        assert run(*options) == 0
        assert len(data_of((tmp_path / "page.html").read_text("utf-8"))["documents"]) == count
