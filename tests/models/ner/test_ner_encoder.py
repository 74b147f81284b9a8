import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import families
import numpy as np
import pytest
import spacy
import srsly
import toy
from thinc.api import Adam

from spacy_relval import RelvalError
from spacy_relval.models.ner import encoder as ner_encoder

CONFIG = Path(__file__).parents[3] / "configs" / "ner.cfg"
TEXTS = [row["text"] for row in toy.rows(10)]


def new_ner(encoder, sgd=None, **layer):
    config = spacy.util.load_config(CONFIG)
    config["components"]["ner"]["model"]["tok2vec"]["tok2vec"].update(name=encoder, **layer)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = toy.examples(nlp, toy.gold_docs(nlp, 10))
    nlp.update(examples, sgd=nlp.initialize(lambda: examples, sgd=sgd or Adam()))
    return nlp


def vectors(nlp, texts=TEXTS):
    return nlp.get_pipe("ner").model.get_ref("tok2vec").predict([*map(nlp.make_doc, texts)])


@pytest.mark.parametrize("kind", ["bert", "xlnet"])
def test_ner_reads_the_same_after_saving(tmp_path, kind):
    nlp = new_ner(families.save(tmp_path / "encoder", kind))
    nlp.to_disk(tmp_path / "saved")
    assert np.array_equal(vectors(spacy.load(tmp_path / "saved")), vectors(nlp))


@pytest.mark.parametrize("kind", ["bert", "xlnet"])
def test_ner_as_spacy_transformers_saves_it_reads_the_same(tmp_path, monkeypatch, kind):
    with monkeypatch.context() as patch:
        patch.setattr(ner_encoder, "take_over", lambda tok2vec: None)
        nlp = new_ner(families.save(tmp_path / "encoder", kind))
    nlp.to_disk(tmp_path / "saved")
    np.testing.assert_allclose(vectors(spacy.load(tmp_path / "saved")), vectors(nlp), atol=1e-5)


def test_loading_runs_no_code_and_writes_no_file(encoder, tmp_path):
    nlp = new_ner(encoder)
    nlp.to_disk(tmp_path / "saved")
    model = srsly.msgpack_loads((tmp_path / "saved/ner/model").read_bytes())
    (shims,) = filter(None, model["shims"])
    saved = srsly.msgpack_loads(shims[0])
    saved["config"] |= {"auto_map": {"AutoModel": "own.Own"}, "attn_implementation": "not one"}
    settings = json.loads(saved["tokenizer"]["tokenizer_config.json"])
    settings["auto_map"] = {"AutoTokenizer": ["own.Own"] * 2}
    saved["tokenizer"] |= {
        "kwargs": {"trust_remote_code": True},
        "tokenizer_config.json": json.dumps(settings).encode(),
        "own.py": f"open({str(tmp_path / 'ran')!r}, 'w')".encode(),
        str(tmp_path / "written"): b"",
    }
    shims[0] = srsly.msgpack_dumps(saved)
    (tmp_path / "saved/ner/model").write_bytes(srsly.msgpack_dumps(model))
    message = srsly.msgpack_loads(nlp.get_pipe("ner").to_bytes())

    loaded = spacy.load(tmp_path / "saved")
    from_bytes = spacy.util.load_model_from_config(nlp.config)
    from_bytes.get_pipe("ner").from_bytes(
        srsly.msgpack_dumps(message | {"model": srsly.msgpack_dumps(model)})
    )
    components = {"ner": {"source": str(tmp_path / "saved")}}
    sourced = spacy.blank("en", config={"nlp": {"pipeline": ["ner"]}, "components": components})
    for each in (loaded, from_bytes, sourced):
        assert np.array_equal(vectors(each), vectors(nlp))
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]


def test_initializing_runs_no_code(tmp_path):
    name = families.save(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    families.change_json(tmp_path / "config.json", auto_map={"AutoConfig": "own.Own"})
    trusting = {"trust_remote_code": True}
    new_ner(name, tokenizer_config=trusting, transformer_config=trusting)
    assert not (tmp_path / "ran").exists()


def test_an_incomplete_encoder_is_refused(tmp_path):
    name = families.save(tmp_path)
    with pytest.raises(RelvalError, match="16 of its weights are missing"):
        new_ner(name, transformer_config={"num_hidden_layers": 3})
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(RelvalError, match="has no tokenizer files"):
        new_ner(name)


def test_a_tokenizer_without_a_limit_gets_the_encoders(tmp_path):
    name = families.save(tmp_path)
    families.change_json(tmp_path / "tokenizer_config.json", model_max_length=None)
    assert len(vectors(new_ner(name), ["zzzzzzzz " * 50])) == 50


def test_threads_get_the_answers_of_one(encoder, tmp_path):
    nlp = new_ner(encoder)
    nlp.to_disk(tmp_path)
    expected, shared = vectors(nlp), spacy.load(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(vectors, [shared] * 60):
            np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_encoder_takes_part_in_averaging(encoder):
    sgd = Adam(0.01)
    nlp = new_ner(encoder, sgd)
    (shim,) = (shim for node in nlp.get_pipe("ner").model.walk() for shim in node.shims)
    name, weights = next(shim._model.named_parameters())
    last = weights.detach().numpy().copy()
    with nlp.use_params(sgd.averages):
        assert np.array_equal(weights.detach(), sgd.averages[shim.id, name])
    assert np.array_equal(weights.detach(), last)
