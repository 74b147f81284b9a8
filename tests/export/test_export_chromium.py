"""Both pages in a real browser, side by side as a notebook would show them."""

import html
import json
import os
import re
import shutil
import subprocess
from itertools import combinations
from pathlib import Path

import pytest
import spacy

from spacy_relval import Triplet
from spacy_relval.export.graph import Graph
from spacy_relval.export.page import render

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")

STARTER = Path(__file__).parents[2] / "assets" / "starter" / "dev.jsonl"
HOSTILE = '<img src=x onerror="parent.hacked=1"></script><script>parent.hacked=1</script>'

PROBE = """
<script>
addEventListener("load", () => {
  const [paragraph, small, graph] = [0, 1, 2].map((i) => frames[i].document);
  const all = (page, selector) => [...page.querySelectorAll(selector)];
  const texts = (page, selector) => all(page, selector).map((e) => e.textContent);
  const states = (page) => all(page, ".arrow").map((e) => e.dataset.state);
  const edges = (e) => ["left", "top", "right", "bottom"].map((s) => e.getBoundingClientRect()[s]);
  const send = (element, type, value) => {
    if (value !== undefined) element.value = value;
    element.dispatchEvent(new Event(type));
  };
  const shape = (page) => ({
    width: page.documentElement.clientWidth,
    words: texts(page, ".words text"),
    wordBoxes: all(page, ".words text").map(edges),
    labels: all(page, ".label rect").map(edges),
    points: all(page, ".point").map(edges),
    mentions: all(page, ".mention").map((e) => ({
      text: e.firstChild.textContent.split("\\n")[0],
      boxes: all(e, "rect").map(edges),
    })),
  });
  const seen = { paragraph: shape(paragraph), small: shape(small), start: states(small) };
  seen.labels = texts(small, ".label text");
  seen.dashes = all(small, ".arrow .shaft").map((e) => getComputedStyle(e).strokeDasharray);
  const before = states(paragraph).join();
  for (const value of ["0.1", "0.85"]) {
    send(small.querySelector("[type=range]"), "input", value);
    seen[value] = states(small);
  }
  seen.neighbourUnmoved = before === states(paragraph).join();
  small.querySelector("button").click();
  seen.reset = states(small);

  const find = (name) => {
    send(graph.querySelector("input"), "input", name);
    graph.querySelector(".node").click();
  };
  const view = () => ({ name: texts(graph, "h1")[0], marks: texts(graph, "mark") });
  find("ada");
  seen.ada = view();
  send(graph.querySelector(".box[role=button]"), "click");
  seen.neighbour = view();
  graph.querySelector(".heading button").click();
  seen.back = view();
  seen.hacked = Boolean(window.hacked) || all(small, "img").length + all(graph, "img").length > 0;
  document.body.replaceChildren(`SEEN${JSON.stringify(seen)}SEEN`);
});
</script>
"""


def make_paragraph(nlp):
    """Starter sentences with over 20 mentions, and one arrow from the first line to the last."""
    rows = [json.loads(line) for line in STARTER.read_text("utf-8").splitlines()]
    rows = [row for row in rows if len(row["triplets"]) >= 3][:6]
    doc = nlp(" ".join(row["text"] for row in rows))
    triplets, shift = [], 0
    for row in rows:
        for t in row["triplets"]:
            head, tail = (
                doc.char_span(
                    m["start"] + shift, m["end"] + shift, "THING", alignment_mode="expand"
                )
                for m in (t["head"], t["tail"])
            )
            triplets.append(Triplet(head, t["label"], tail, validity=0.7, valid=True))
        shift += len(row["text"]) + 1
    far = Triplet(triplets[0].head, "PartOf", triplets[-1].tail, validity=0.2, valid=False)
    doc._.triplets = [*triplets, far]
    return doc


def make_small(nlp):
    doc = nlp(f"😀 𝒜 Ada runs the Bank of England. {HOSTILE}")
    ada, bank, england = doc[2:3], doc[5:8], doc[7:8]
    # No one threshold gives these verdicts.
    doc._.triplets = [
        Triplet(ada, "runs", bank, validity=0.6, valid=True),
        Triplet(ada, HOSTILE, england, validity=0.8, valid=False),
        Triplet(bank, "in", england, validity=0.9, valid=True),
        Triplet(ada, "wrote", doc[9:]),
    ]
    return doc


@pytest.fixture(scope="module")
def docs():
    nlp = spacy.blank("en")
    return {"paragraph": make_paragraph(nlp), "small": make_small(nlp)}


@pytest.fixture(scope="module")
def seen(docs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chromium")
    pages = [*map(render, docs.values()), Graph.from_docs(docs["small"]).to_html()]
    frames = "".join(page._repr_html_() for page in pages)
    (folder / "notebook.html").write_text(f'<meta charset="utf-8">{frames}{PROBE}', "utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update --window-size=900,2000"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    profile = f"--user-data-dir={folder / 'profile'}"
    command = [CHROMIUM, *flags.split(), profile, (folder / "notebook.html").as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    found = re.search(r"SEEN(\{.*\})SEEN", done.stdout)
    assert found and "JSON.stringify(seen)" not in found[1], done.stderr
    return json.loads(html.unescape(found[1]))


def overlap(one, other):
    return all(min(one[i + 2], other[i + 2]) - max(one[i], other[i]) > 0.5 for i in (0, 1))


def test_a_paragraph_of_twenty_mentions_stays_readable(seen):
    shape = seen["paragraph"]
    boxes = [box for mention in shape["mentions"] for box in mention["boxes"]]
    assert len(shape["mentions"]) >= 20 and len({box[1] for box in boxes}) > 2
    assert not any(overlap(*pair) for pair in combinations(shape["labels"] + boxes, 2))
    assert not any(overlap(*pair) for pair in combinations(shape["labels"] + shape["wordBoxes"], 2))
    assert all(box[0] >= 0 and box[2] <= shape["width"] for box in shape["labels"] + boxes)


@pytest.mark.parametrize("name", ["paragraph", "small"])
def test_all_text_is_drawn_and_each_arrow_points_at_its_tail(seen, docs, name):
    shape, doc = seen[name], docs[name]
    assert "".join(shape["words"]).replace(" ", "") == doc.text.replace(" ", "")
    for triplet, (left, _, right, tip) in zip(doc._.triplets, shape["points"], strict=True):
        touched = [
            mention["text"]
            for mention in shape["mentions"]
            for box in mention["boxes"]
            if box[0] < (left + right) / 2 < box[2] and abs(tip - box[1]) < 2.5
        ]
        assert touched == [triplet.tail.text]


def test_the_slider_starts_at_the_verdicts_and_moves_only_its_own_page(seen):
    assert seen["start"] == seen["reset"] == ["valid", "rejected", "valid", "unchecked"]
    assert seen["0.1"] == ["valid", "valid", "valid", "unchecked"]
    assert seen["0.85"] == ["rejected", "rejected", "valid", "unchecked"]
    assert seen["neighbourUnmoved"]


def test_verdicts_differ_by_more_than_colour(seen):
    assert [label[0] for label in seen["labels"]] == ["✓", "✕", "✓", "w"]
    assert [dashes != "none" for dashes in seen["dashes"]] == [False, True, False, False]


def test_the_graph_page_is_browsable(seen):
    assert seen["ada"] == seen["back"]
    assert seen["ada"]["marks"] == ["Ada", "Bank of England", "Ada", HOSTILE]
    assert seen["neighbour"]["name"] == "Bank of England"


def test_markup_in_the_input_stays_text(seen):
    assert not seen["hacked"]
