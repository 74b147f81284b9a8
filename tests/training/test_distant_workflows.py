from pathlib import Path

import prose
import srsly
import toy


def test_from_an_sgml_tree_to_a_wheel_and_on_to_a_domain(
    project, from_wheels, parser, wordnet, tmp_path
):
    prose.save_gigaword(Path("assets/gigaword"), 120)
    Path("assets/design").mkdir()
    srsly.write_jsonl("assets/design/a.jsonl", [{"text": text} for text in prose.texts(60, 1)])
    encoder = toy.save_encoder(tmp_path / "encoder", more_words=prose.VOCABULARY, layers=1)
    variables = {"encoder": encoder, "parser": parser, "max_steps": 72}
    seeds = f"{wordnet},color,material,parts"
    printed = project("distant", corpus="gigaword", seeds=seeds, blanks=4, **variables)
    assert "without blanks" in printed and "with blanks" in printed
    project("distant", corpus="gigaword", seeds=seeds, blanks=4, **variables)
    assert project.ran == []
    printed = project("adapt", corpus="design", seeds=f"{seeds},shape", annotated="", **variables)
    assert "validated, after adaptation" in printed

    results = srsly.read_json("metrics/design-relations.json")
    before, after = (results["test"][f"validated, {w} adaptation"] for w in ("before", "after"))
    assert before["per_label"]["Shape"]["f"] == 0 and after["per_label"]["Shape"]["f"] > 0.8
    assert len(results["epochs"]["classifier"]) == 4
    assert Path("metrics/design-relations-epochs.png").read_bytes().startswith(b"\x89PNG")

    text = (
        "Ada saw the oak table on the marble floor. The chair is not red. Ben drew the oval vase."
    )
    printed = from_wheels(
        "import spacy\n"
        "for name in ('en_relval_gigaword', 'en_relval_design'):\n"
        f"    found = spacy.load(name)({text!r})._.validated_triplets\n"
        "    print(*(f'{t.head} {t.label} {t.tail}' for t in found), sep=', ')"
    )
    known = "table Material oak, floor Material marble"
    assert printed == f"{known}\n{known}, vase Shape oval\n"


def test_what_is_missing_is_named(relval, project):
    label = ["distant", "gigaword", "corpus/x", "--seeds", "color", "--assets", "assets"]
    assert "LDC2011T07" in relval(*label, fails=True)
    assert "spacy download xx_none" in relval(
        "distant", "assets", *label[2:], "--parser", "xx_none", fails=True
    )
