import json

import pytest
import spacy
import srsly
import toy

from spacy_relval import RelvalError

TEXT = "Ada works for Acme. Acme employs Ben. Ada founded Acme. Ada likes Acme."
EXAMPLES = [
    {"text": text, "mentions": [{"text": name, "label": toy.TYPES[name]} for name in names]}
    | {"triplets": [{"head": names[0], "label": label, "tail": names[1]}] if label else []}
    for text, names, label in [
        ("Ada works for Acme.", ["Ada", "Acme"], "works_for"),
        ("Acme employs Ben.", ["Ben", "Acme"], "works_for"),
        ("Ada founded Acme.", ["Ada", "Acme"], "founded"),
        ("Ada likes Acme.", ["Ada", "Acme"], None),
    ]
]


@pytest.fixture
def few_shot(encoder):
    nlp = toy.with_ruler()
    nlp.add_pipe("relation_classifier", config={"encoder": encoder, "few_shot": True})
    return nlp


def test_each_pair_takes_the_label_of_its_nearest_example(few_shot, tmp_path):
    with pytest.raises(RelvalError, match="set_examples"):
        few_shot("Ada works for Acme.")
    gold = toy.gold_docs(few_shot, 10)
    few_shot.get_pipe("relation_classifier").set_examples(gold)
    few_shot.to_disk(tmp_path)
    for nlp in (few_shot, spacy.load(tmp_path)):
        for doc in gold:
            assert set(nlp(doc.text)._.triplets) == set(doc._.triplets)


def test_training_leaves_it_as_it_is(few_shot):
    gold = toy.gold_docs(few_shot, 10)
    toy.train(few_shot, gold, steps=0)
    before = few_shot.get_pipe("relation_classifier").to_bytes()
    few_shot.update(toy.examples(few_shot, gold))
    assert few_shot.get_pipe("relation_classifier").to_bytes() == before
    assert few_shot(gold[0].text)._.triplets == gold[0]._.triplets


def test_extract_by_examples(relval, encoder, tmp_path):
    toy.with_ruler().to_disk(tmp_path / "finder")
    srsly.write_jsonl(tmp_path / "examples.jsonl", EXAMPLES)
    (tmp_path / "in.txt").write_text(TEXT)
    options = "--examples", tmp_path / "examples.jsonl", "--encoder", encoder, "-o", "-"
    row = json.loads(relval("extract", tmp_path / "finder", tmp_path / "in.txt", *options))
    assert [(t["head"]["text"], t["label"]) for t in row["triplets"]] == [
        *(("Ada", "works_for"), ("Ben", "works_for"), ("Ada", "founded"))
    ]
