import json
import zipfile
from pathlib import Path

import families
import numpy as np
import pytest
import spacy
import srsly

from spacy_relval import RelvalError
from spacy_relval.pipeline.loading import load_pipeline

TEXT = "Ada works for Acme."
TRUSTING = {"trust_remote_code": True}


@pytest.fixture
def saved(encoder, tmp_path, monkeypatch):
    """A pipeline with spacy-transformers' own component, and none of ours."""
    modules = str(tmp_path / "modules")  # it goes into sys.path
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", modules)
    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": str(encoder)}})
    nlp.initialize()
    nlp.to_disk(tmp_path / "saved")
    return tmp_path / "saved"


def vectors(nlp):
    return nlp(TEXT)._.trf_data.model_output.last_hidden_state


def code(saved):
    mark = str(saved.parent / "ran")
    return f"open({mark!r}, 'w')\nraise RuntimeError('it ran')\n"


def change_tokenizer(saved, change):
    model = srsly.msgpack_loads((saved / "transformer/model").read_bytes())
    (shims,) = filter(None, model["shims"])
    shim = srsly.msgpack_loads(shims[0])
    change(shim["tokenizer"])
    shims[0] = srsly.msgpack_dumps(shim)
    (saved / "transformer/model").write_bytes(srsly.msgpack_dumps(model))


def add_code(saved):
    def change(files):
        settings = json.loads(files["tokenizer_config.json"])
        settings["auto_map"] = {"AutoTokenizer": ["own.Own"] * 2}
        files["tokenizer_config.json"] = json.dumps(settings).encode()
        files.update({"kwargs": TRUSTING, "own.py": code(saved).encode()})

    change_tokenizer(saved, change)


def test_another_makers_transformer_reads_the_same_and_runs_no_code(saved, tmp_path):
    expected = vectors(spacy.load(saved))
    add_code(saved)
    nlp = load_pipeline(saved)
    assert np.array_equal(vectors(nlp), expected)
    nlp.to_disk(tmp_path / "copy")
    assert np.array_equal(vectors(spacy.load(tmp_path / "copy")), expected)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(RuntimeError, match="it ran"):
        spacy.load(saved)


@pytest.mark.filterwarnings("ignore:Automatically converting")
def test_a_transformer_saved_as_a_folder_runs_no_code(saved, tmp_path):
    (saved / "transformer/model").unlink()
    folder = Path(families.save(saved / "transformer/model"))
    (folder / "own.py").write_text(code(saved))
    auto_map = {"AutoTokenizer": ["own.Own"] * 2}
    families.change_json(folder / "tokenizer_config.json", auto_map=auto_map)
    config = spacy.util.load_config(saved / "config.cfg")
    config["components"]["transformer"]["model"]["tokenizer_config"] = TRUSTING
    config.to_disk(saved / "config.cfg")
    assert vectors(load_pipeline(saved)).shape[-1] == 32
    assert not (tmp_path / "ran").exists()


def test_a_saved_tokenizer_writes_no_file(saved, tmp_path):
    change_tokenizer(saved, lambda files: files.update({str(tmp_path / "written"): b""}))
    with pytest.raises(RelvalError, match="would write the file"):
        load_pipeline(saved)
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize("way", ["source", "callback"])
def test_a_config_that_loads_another_pipeline_is_refused(saved, tmp_path, way):
    add_code(saved)
    spacy.blank("en").to_disk(tmp_path / "outer")
    config = spacy.util.load_config(tmp_path / "outer/config.cfg")
    if way == "source":
        config["nlp"]["pipeline"] = ["transformer"]
        config["components"]["transformer"] = {"source": str(saved)}
    else:
        callback = {"@callbacks": "spacy.copy_from_base_model.v1", "vocab": str(saved)}
        config["nlp"]["after_creation"] = callback
    config.to_disk(tmp_path / "outer/config.cfg")
    with pytest.raises(RelvalError, match="loads another pipeline"):
        load_pipeline(tmp_path / "outer")
    assert not (tmp_path / "ran").exists()


def test_a_command_runs_no_code_of_its_pipeline(saved, relval, tmp_path):
    add_code(saved)
    (tmp_path / "in.txt").write_text(TEXT)
    assert "relation" in relval("extract", saved, tmp_path / "in.txt", fails=True)
    (saved / "README.md").write_text("Mine")
    relval("package", saved, tmp_path / "wheels")
    with zipfile.ZipFile(next((tmp_path / "wheels").glob("en_*"))) as wheel:
        (readme,) = (name for name in wheel.namelist() if name.endswith("/README.md"))
        assert wheel.read(readme) == b"Mine"
    assert not (tmp_path / "ran").exists()
