import os
import subprocess
import sys
import zipfile
from pathlib import Path

import prose
import srsly
import toy


def test_from_an_sgml_tree_to_a_wheel_and_on_to_a_domain(project, parser, wordnet, tmp_path):
    prose.save_gigaword(Path("assets/gigaword"), 120)
    Path("assets/design").mkdir()
    srsly.write_jsonl("assets/design/a.jsonl", [{"text": text} for text in prose.texts(60, 1)])
    encoder = toy.save_encoder(tmp_path / "encoder", more_words=prose.VOCABULARY)
    variables = {"encoder": encoder, "parser": parser, "max_steps": 100}
    seeds = f"{wordnet},color,material,parts"
    printed = project("distant", corpus="gigaword", seeds=seeds, blanks=4, **variables)
    assert "without blanks" in printed and "with blanks" in printed
    printed = project("adapt", corpus="design", seeds=f"{seeds},shape", annotated="", **variables)
    assert "validated, after adaptation" in printed

    results = srsly.read_json("metrics/design-relations.json")
    before, after = (results["test"][f"validated, {w} adaptation"] for w in ("before", "after"))
    assert before["per_label"]["Shape"]["f"] == 0 and after["per_label"]["Shape"]["f"] > 0.8
    assert len(results["epochs"]["classifier"]) == 4
    assert Path("metrics/design-relations-epochs.png").read_bytes().startswith(b"\x89PNG")

    site = tmp_path / "site"
    for wheel in Path("packages").iterdir():
        zipfile.ZipFile(wheel).extractall(site)
    text = (
        "Ada saw the oak table on the marble floor. The chair is not red. Ben drew the oval vase."
    )
    script = (
        f"import spacy; doc = spacy.load('en_relval_design')({text!r})\n"
        "print(*(f'{t.head} {t.label} {t.tail}' for t in doc._.validated_triplets), sep=', ')"
    )
    env = os.environ | {"PYTHONPATH": str(site), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert done.stdout == "table Material oak, floor Material marble, vase Shape oval\n", (
        done.stderr
    )


def test_what_is_missing_is_named(relval, project):
    label = ["distant", "gigaword", "corpus/x", "--seeds", "color", "--assets", "assets"]
    assert "LDC2011T07" in relval(*label, fails=True)
    assert "spacy download xx_none" in relval(
        "distant", "assets", *label[2:], "--parser", "xx_none", fails=True
    )
    assert "distant workflow first" in relval("--for", "a", "--from", "", "adapt", fails=True)
