"""Writes stored/VERSION, with the installed release."""

import os
import tempfile
from importlib.metadata import version
from pathlib import Path

import spacy
import srsly
import toy
from spacy.tokens import DocBin
from test_stored import STORED, found

folder = Path(__file__).resolve().with_name("stored") / version("spacy-relval")
texts = srsly.read_json(STORED[0] / "expected.json")
folder.mkdir()
os.chdir(tempfile.mkdtemp())
toy.trained_pipeline(toy.save_encoder("encoder")).to_disk(folder / "trained")
schema = [{"label": "works_for", "head_types": ["Peop"], "tail_types": ["Org"]}]
config = {"entailment_model": toy.save_entailment_model("entailment"), "schema": schema}
zero_shot = toy.with_ruler()
zero_shot.add_pipe("relation_validator", config=config | {"propose": True})
zero_shot.to_disk(folder / "zero-shot")
docs = {kind: list(spacy.load(folder / kind).pipe(texts[kind])) for kind in texts}
expected = {kind: {doc.text: found(doc) for doc in docs[kind]} for kind in docs}
srsly.write_json(folder / "expected.json", expected)
DocBin(store_user_data=True, docs=docs["trained"]).to_disk(folder / "results.spacy")
