"""What each release saved, with that release's own code. stored/README.md says how to add one."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_relval.doc import storage
from spacy_relval.pipeline import serialization

STORED = sorted(Path(__file__).parent.glob("stored/*/"))


def found(doc):
    return [
        [t.head.text, t.label, t.tail.text, round(t.validity, 4)] for t in doc._.validated_triplets
    ]


@pytest.mark.parametrize("release", STORED, ids=lambda path: path.name)
def test_it_gives_what_it_gave_also_when_saved_anew(release, tmp_path):
    expected = json.loads((release / "expected.json").read_text())
    for kind, texts in expected.items():
        (nlp := spacy.load(release / kind)).to_disk(tmp_path / kind)
        for each in (nlp, spacy.load(tmp_path / kind)):
            assert {text: found(each(text)) for text in texts} == texts
    nlp = spacy.load(release / "trained")
    docs = list(DocBin().from_disk(release / "results.spacy").get_docs(nlp.vocab))
    assert {doc.text: found(doc) for doc in docs} == expected["trained"]
    assert {doc.text: found(doc) for doc in nlp.pipe(docs)} == expected["trained"]


def test_every_format_has_a_folder():
    vocab, components, docs = spacy.blank("en").vocab, set(), set()
    for release in STORED:
        components |= {json.loads(f.read_text())["format"] for f in release.rglob("component.json")}
        for doc in DocBin().from_disk(release / "results.spacy").get_docs(vocab):
            docs |= {entry["format"] for entry in doc.user_data.values()}
    assert components == set(range(1, serialization.FORMAT + 1))
    assert docs == set(range(1, storage.FORMAT + 1))


def test_a_zero_shot_validator_saved_with_a_setting_of_no_effect_still_works(tmp_path):
    folder = shutil.copytree(STORED[1] / "zero-shot", tmp_path / "old")
    for file in (folder / "config.cfg", folder / "relation_validator/component.json"):
        assert "192" in file.read_text()
        file.write_text(
            file.read_text().replace("window = 192", "window = 64").replace(": 192", ": 64")
        )
    nlp, texts = (
        spacy.load(folder),
        json.loads((STORED[1] / "expected.json").read_text())["zero-shot"],
    )
    assert nlp.get_pipe("relation_validator").settings.window == 64
    assert {text: found(nlp(text)) for text in texts} == texts
