import numpy as np
import pytest
import toy
from families import ask, marker, reloaded, save
from hypothesis import given
from hypothesis import strategies as st

from spacy_relval import RelvalError
from spacy_relval.models.hf.wordpieces import Wordpieces
from spacy_relval.models.marker.model import marker_of
from spacy_relval.models.marker.passages import Marked, Passage, Query
from spacy_relval.models.marker.windows import Cutter

PIECES = Wordpieces(toy.tokenizer().backend_tokenizer.to_str())
WORDS = ["Ada", "works", "[SEP]", "$", "#", "😀", "\u200b", "zzz"]


@st.composite
def passages(draw):
    words = draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=90))
    starts = np.cumsum([0, *(len(word) + 1 for word in words)]).tolist()
    places = st.tuples(st.integers(0, len(words) - 1), st.integers(1, 3))
    spans = {(i, min(i + n, len(words))) for i, n in draw(st.lists(places, min_size=2, max_size=9))}
    mentions = [Marked(starts[i], starts[j] - 1, 1) for i, j in sorted(spans)]
    near = [(a, b) for a in mentions for b in mentions if a < b and b.end - a.start < 40]
    return Passage(" ".join(words), mentions, [Query(*pair) for pair in near])


@given(passages(), st.sampled_from(["sentence", "pair"]))
def test_each_pair_is_read_once_with_markers_around_its_own_words(passage, reading):
    windows = [w for unit in Cutter(PIECES, reading, False, 16, 100).cut([passage]) for w in unit]
    slots = [(window, slot) for window in windows for slot in window.slots]
    assert sorted(slot.row for _, slot in slots) == list(range(len(passage.queries)))
    for window, slot in slots:
        assert len(window) <= 100
        assert window.ids.count(PIECES.closing[0]) == 1
        query = passage.queries[slot.row]
        for mention, (low, high) in ((query.first, slot[2:4]), (query.second, slot[4:6])):
            assert window.roles[low] + 1 == window.roles[high]
            inside = [window.ids[i] for i in range(low, high) if not window.roles[i]]
            assert inside == PIECES.split(passage.text[mention.start : mention.end]).ids


def test_the_tokenizer_file_does_not_truncate():
    assert len(PIECES.split("works " * 300).ids) == 300


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("bert", "packed"), ("roberta", "packed"), ("mpnet", "separate"), ("deberta-v2", "separate")],
)
def test_a_hypothesis_scores_the_same_beside_others(tmp_path, kind, mode):
    folder = toy.save_encoder(tmp_path, kind)
    model = marker(folder, hypotheses="auto")
    assert marker_of(model).shape.hypotheses == mode
    (alone,) = model.predict(ask("Ada founded Acme"))
    (together,) = reloaded(model).predict(ask("Acme likes Ada and Ben", "Ada founded Acme"))
    assert together[3] == pytest.approx(alone[2], abs=1e-5)
    assert together[2] != together[3]
    if mode == "separate":
        with pytest.raises(RelvalError, match="can't read packed"):
            marker(folder, hypotheses="packed")


@pytest.mark.parametrize(("width", "mode"), [(128, "separate"), (256, "packed")])
def test_hypotheses_are_packed_only_if_a_sliding_window_spans_the_input(tmp_path, width, mode):
    special = dict.fromkeys(["bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 2)
    folder = save(tmp_path, "modernbert", local_attention=width, **special)
    assert marker_of(marker(folder, hypotheses="auto")).shape.hypotheses == mode


def test_a_saved_config_cannot_name_code_to_run(encoder):
    shim = marker_of(marker(encoder))
    files = shim.to_files()
    code = b'{"attn_implementation": "nobody/kernel", "auto_map": {"AutoModel": "evil.Model"},'
    files["config.json"] = files["config.json"].replace(b"{", code, 1)
    transformer = shim.from_files(files).network.encoder.transformer
    assert type(transformer).__name__ == "BertModel"
    assert transformer.config._attn_implementation == "sdpa"
