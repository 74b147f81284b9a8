import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import families
import pytest
import safetensors.torch
import spacy
import torch
import toy
import transformers
from tokenizers import processors

from spacy_relval import RelvalError
from spacy_relval.models.entailment.model import EntailmentModel, Question
from spacy_relval.models.hf import pretrained
from spacy_relval.models.marker.model import marker_of
from spacy_relval_plugin.settings import Settings, ValidatorSettings

QUESTIONS = [
    Question("Ada works for Acme.", 0, 3, "Acme employs Ada."),
    Question("Ben never saw Norvane, and Lumora was sold to Tessaly.", 0, 3, "Ben likes Acme."),
]
WITH_SEGMENTS = ["input_ids", "token_type_ids", "attention_mask"]


def drop_weights(folder, part):
    weights = safetensors.torch.load_file(folder / "model.safetensors")
    kept = {key: value.clone() for key, value in weights.items() if part not in key}
    safetensors.torch.save_file(kept, folder / "model.safetensors")


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def cut_pickle(folder):
    torch.save(safetensors.torch.load_file(folder / "model.safetensors"), folder / "new")
    (folder / "model.safetensors").unlink()
    cut((folder / "new").rename(folder / "pytorch_model.bin"))


def change_config(**changes):
    return lambda folder: families.change_json(folder / "config.json", **changes)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: drop_weights(f, "layer.1.output.dense"), "2 of its weights are missing"),
        (change_config(intermediate_size=48), "6 of its weights are missing or have the wrong"),
        (change_config(quantization_config={"quant_method": "fp8"}), "is quantised"),
        (lambda f: [p.unlink() for p in f.glob("tokenizer*")], "has no tokenizer files"),
        (lambda f: (f / "tokenizer.json").unlink(), "has no tokenizer files"),
        (lambda f: toy.tokenizer("more words").save_pretrained(f), "tokenizer of another model"),
        (lambda f: cut(f / "model.safetensors"), "Can't load the model in"),
        (lambda f: cut(f / "tokenizer.json"), "Can't load the model in"),
        (lambda f: cut(f / "config.json"), "Can't load the model in"),
        (cut_pickle, "Can't load the model in"),
    ],
)
def test_an_incomplete_folder_is_refused_in_one_line(tmp_path, spoil, message):
    name = families.save(tmp_path)
    spoil(tmp_path)
    with pytest.raises(RelvalError, match=message) as refusal:
        pretrained.download(name)
    assert name in str(refusal.value) and "\n" not in str(refusal.value)


@pytest.mark.parametrize("part", ["pooler", "classifier"])
def test_only_an_encoder_does_without_its_pooler_and_head(tmp_path, part):
    name = families.save(tmp_path, head=True)
    drop_weights(tmp_path, part)
    saved = safetensors.torch.load_file(tmp_path / "model.safetensors")
    words = pretrained.download(name)[0].get_input_embeddings().weight
    assert words.equal(saved["bert.embeddings.word_embeddings.weight"])
    with pytest.raises(RelvalError, match=f"2 of its weights are missing.*{part}"):
        EntailmentModel.from_pretrained(name)


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
@pytest.mark.parametrize("name", ["relation_classifier", "relation_validator"])
def test_a_saved_pipeline_with_a_cut_file_is_refused(encoder, tmp_path, name, file):
    nlp = spacy.blank("en")
    if name == "relation_classifier":
        nlp.add_pipe(name, config=toy.settings(encoder))
        toy.train(nlp, toy.gold_docs(nlp, 20), steps=1)
    else:
        model = families.save(tmp_path / "model", head=True)
        nlp.add_pipe(name, config={"entailment_model": model, "schema": [{"label": "owns"}]})
    nlp.to_disk(tmp_path / "saved")
    cut(tmp_path / "saved" / name / file)
    with pytest.raises(RelvalError, match="may be cut off"):
        spacy.load(tmp_path / "saved")


def test_no_kernels_are_fetched_when_training_begins(encoder, monkeypatch):
    """transformers looks for them at each change of mode, for the device of that moment."""
    calls = []
    monkeypatch.setattr("transformers.modeling_utils.kernelize", lambda *a, **k: calls.append(a))
    pretrained.download(str(encoder))[0].train().eval()
    assert not calls


def test_a_folder_cannot_name_code_to_run(tmp_path):
    name = families.save(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = dict.fromkeys(["AutoConfig", "AutoModel"], "own.Own")
    change_config(auto_map=classes, attn_implementation="not an implementation")(tmp_path)
    own = {"auto_map": {"AutoTokenizer": ["own.Own"] * 2}, "trust_remote_code": True}
    families.change_json(tmp_path / "tokenizer_config.json", **own)
    assert (
        pretrained.download(name, trust_remote_code=True)[0].config._attn_implementation == "sdpa"
    )
    assert not (tmp_path / "ran").exists()


def test_the_models_that_the_defaults_and_presets_name_are_pinned():
    names = {Settings.encoder, ValidatorSettings.entailment_model}
    for path in (Path(__file__).parents[3] / "configs").rglob("*.cfg"):
        settings = spacy.util.walk_dict(spacy.util.load_config(path).get("components", {}))
        names |= {value for keys, value in settings if keys[-1] in ("encoder", "name")}
    assert [len(pretrained.locate(name)[1]) for name in names] == [40] * 3


def test_a_revision_is_read_from_the_name_unless_that_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert pretrained.locate("org/model") == ("org/model", None)
    assert pretrained.locate(f"{Settings.encoder}@refs/pr/1") == (Settings.encoder, "refs/pr/1")
    for name in ("org/model@v1", Settings.encoder):
        Path(name).mkdir(parents=True)
        assert pretrained.locate(name) == (name, None)
    for name in ("org@v1", "some/model@"):
        with pytest.raises(RelvalError, match="no folder, nor NAME@REVISION"):
            pretrained.locate(name)


def test_the_pinned_revision_is_the_one_loaded(tmp_path, monkeypatch):
    repository = tmp_path / f"models--{Settings.encoder.replace('/', '--')}"
    for commit, width in ((pretrained.REVISIONS[Settings.encoder], 1), ("a" * 40, 3)):
        families.save(repository / "snapshots" / commit, type_vocab_size=width)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("a" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert pretrained.download(Settings.encoder)[0].config.type_vocab_size == 1
    assert pretrained.download(f"{Settings.encoder}@main")[0].config.type_vocab_size == 3


def as_transformers_scores(name):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    split = transformers.AutoTokenizer.from_pretrained(name)
    logits = [
        model(**split(q.premise, q.hypothesis, return_tensors="pt")).logits for q in QUESTIONS
    ]
    return pytest.approx([(row[0, 1] - row[0, 0]).item() for row in logits], abs=1e-5)


def one_segment(folder):
    core = toy.tokenizer().backend_tokenizer
    core.post_processor = processors.RobertaProcessing(("[SEP]", 3), ("[CLS]", 2))
    split = transformers.TokenizersBackend(tokenizer_object=core, model_input_names=WITH_SEGMENTS)
    split.save_pretrained(folder)


def with_inputs(names):
    return lambda f: families.change_json(f / "tokenizer_config.json", model_input_names=names)


def sentencepiece_only(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()
    families.save_sentencepiece(folder / "spm.model", ["[PAD]", "[CLS]", "[SEP]", "[UNK]"])


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("bert", with_inputs(WITH_SEGMENTS)),
        ("bert", with_inputs(["input_ids", "attention_mask"])),
        ("bert", one_segment),
        ("deberta-v2", sentencepiece_only),
        ("xlnet", with_inputs(WITH_SEGMENTS)),
        ("xlnet", with_inputs(["input_ids", "attention_mask"])),
    ],
)
def test_entailment_is_scored_as_transformers_scores_it(tmp_path, kind, change):
    name = families.save(tmp_path, kind, head=True)
    change(tmp_path)
    model = EntailmentModel.from_pretrained(name)
    assert model.log_odds(QUESTIONS, False) == as_transformers_scores(name)
    reloaded = EntailmentModel.from_files(model.to_files())
    assert reloaded.log_odds(QUESTIONS, False) == as_transformers_scores(name)


def test_files_of_earlier_formats_keep_their_segment_ids(tmp_path):
    name = families.save(tmp_path, head=True)
    one_segment(tmp_path)
    files = EntailmentModel.from_pretrained(name).to_files()
    del files["inputs.json"]
    model = EntailmentModel.from_files(EntailmentModel.from_files(files).to_files())
    ids = torch.tensor([toy.tokenizer().convert_tokens_to_ids(["[CLS]", "ada", "[SEP]"])])
    ids = torch.cat([ids, ids[:, [2, 1, 2]]], 1)
    logits = model.model(ids, token_type_ids=torch.tensor([[0, 0, 0, 1, 1, 1]])).logits[0]
    expected = (logits[1] - logits[0]).item()
    assert model.log_odds([Question("Ada", 0, 3, "Ada")], False) == [pytest.approx(expected)]


def test_xlnet_reads_a_pair_with_its_class_token_last(tmp_path):
    name = families.save(tmp_path, "xlnet")
    with_inputs(WITH_SEGMENTS)(tmp_path)
    shim = marker_of(model := families.marker(name, pooling="cls", hypotheses="auto"))
    shim.sample = []
    (logits,) = model.predict(families.ask("Acme employs Ada", "Ada"))
    window, network = shim.sample[1], shim.network
    split = transformers.AutoTokenizer.from_pretrained(name)
    claim = split("Ada", add_special_tokens=False)["input_ids"]
    ids = window.ids + window.hypotheses[0][2]
    assert ids[len(window.ids) - 1 :] == [
        *(split.sep_token_id, *claim),
        *(split.sep_token_id, split.cls_token_id),
    ]
    assert window.segments == [0] * len(window.ids) + [1] * (len(claim) + 1) + [2]
    expected = network.hypothesis_head(network.encoder([window])[0, -1]).item()
    assert logits[3] == pytest.approx(expected, abs=1e-5)


def test_threads_load_and_read_as_one_does(tmp_path):
    name = families.save(tmp_path, head=True)
    marker = families.marker(name, hypotheses="auto")
    marker_of(marker).network.train()
    shared = EntailmentModel.from_pretrained(name)

    def read(number):
        model = shared if number % 8 else EntailmentModel.from_pretrained(name)
        claim = marker.predict(families.ask("Ada founded Acme"))[0, 2]
        return [claim, *model.log_odds(QUESTIONS, False)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(48))) == [pytest.approx(read(1), abs=1e-6)] * 48


def test_onnx_runtime_starts_with_its_telemetry_off():
    code = (
        "import os, sys, spacy_relval\n"
        "print('onnxruntime' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    env = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert printed.split() == ["False", "1"]
