import gzip
from collections import Counter
from itertools import combinations

import prose
import pytest
import spacy
import srsly
import toy

from spacy_relval.corpus.docs import read_docbin
from spacy_relval.gold import judged_pairs

PARTS = ("train", "dev", "test")


@pytest.fixture
def distant(relval, parser, wordnet, tmp_path):
    def run(text, *options, seeds=None, output="out", fails=False):
        if isinstance(text, list):
            srsly.write_jsonl(tmp_path / "text.jsonl", [{"text": each} for each in text])
            text = tmp_path / "text.jsonl"
        if seeds:
            (tmp_path / "seeds.csv").write_text(f"head,tail,label\n{seeds}\n")
        sources = tmp_path / "seeds.csv" if seeds else f"{wordnet},attributes,parts"
        options = ["--seeds", sources, "--parser", parser, *options]
        return relval("distant", text, tmp_path / output, *options, fails=fails)

    return run


def corpus(folder):
    return {part: read_docbin(folder / f"{part}.spacy", spacy.blank("en").vocab) for part in PARTS}


def everything(folder):
    return [doc for docs in corpus(folder).values() for doc in docs]


def facts(folder):
    return [fact for doc in everything(folder) for fact in toy.words(doc._.triplets)]


def contents(docs):
    """Their sentences, and the words of every pair that they judge."""
    pairs = [[doc.text[a:b] for a, b in pair] for doc in docs for pair in judged_pairs(doc)]
    return {doc.text for doc in docs} | {frozenset(w.removesuffix("s") for w in p) for p in pairs}


def test_no_sentence_and_no_pair_is_in_two_parts_even_of_two_corpora(distant, tmp_path):
    printed = distant(prose.texts(40) * 2, "--per-pair", 3)
    first, report = corpus(tmp_path / "out"), srsly.read_json(tmp_path / "out/distant.json")
    texts = [doc.text for doc in everything(tmp_path / "out")]
    assert len(texts) == len(set(texts)) and report["text"]["duplicates"] > len(texts)
    assert 0.7 < len(first["train"]) / len(texts) < 0.87
    assert max(Counter(facts(tmp_path / "out")).values()) == 3
    assert all(any(not doc._.triplets for doc in first[part]) for part in ("train", "test"))
    assert report["text"]["can match"] < report["text"]["sentences"] == 880
    assert sum(report["labels"]["test"].values()) == sum(len(d._.triplets) for d in first["test"])
    assert "within the cap for a pair" in printed

    distant(prose.texts(40, seed=1), "--after", tmp_path / "out", "--seed", 5, output="second")
    second = corpus(tmp_path / "second")
    for one, other in combinations(PARTS, 2):
        assert not contents(first[one] + second[one]) & contents(first[other] + second[other])


def test_the_seed_fixes_the_split(distant, tmp_path):
    def test_part(seed):
        distant(prose.texts(20), "--seed", seed)
        return [doc.text for doc in corpus(tmp_path / "out")["test"]]

    assert test_part(0) == test_part(0) != test_part(1)


def test_the_thesis_takes_every_match_and_shuffles(distant, tmp_path):
    text = [*prose.texts(40), "Ada saw artists and potters."]
    distant(text, "--labels", "matched", "--split", "shuffle", "--per-pair", 0)
    parts = corpus(tmp_path / "out")
    assert all(doc._.triplets for doc in everything(tmp_path / "out"))
    assert text[-1] in [doc.text for doc in everything(tmp_path / "out")]
    assert contents(parts["train"]) & contents(parts["test"])


def test_own_pairs_match_by_lemma_in_several_words_and_as_names(distant, tmp_path):
    text = ["Ada saw coffee tables near Ben.", "Ben drew the wall near the barn. Eli saw Dev."]
    seeds = "coffee table,ben,owned_by\nWalls,barn,beside"
    distant(text, seeds=seeds)
    expected = [("coffee tables", "owned_by", "Ben"), ("wall", "beside", "barn")]
    assert sorted(facts(tmp_path / "out")) == expected
    finder = spacy.load(tmp_path / "out/mentions")
    assert [m.text for m in finder("Cleo sold coffee tables near Dev.").ents] == [
        *("Cleo", "coffee tables", "Dev")
    ]
    for limit in (["--max-distance", 1], ["--max-words", 6]):
        distant(text, *limit, seeds=seeds)
        assert facts(tmp_path / "out") == expected[:1]


def test_seeds_that_match_nothing_leave_the_earlier_corpus(distant, tmp_path):
    distant(prose.texts(5))
    before = facts(tmp_path / "out")
    assert "the seeds match nothing" in distant(prose.texts(5), seeds="fin,cod,r", fails=True)
    assert facts(tmp_path / "out") == before


def test_the_validator_discards_what_is_not_stated(distant, entailment_model, tmp_path):
    text = ["Ada works for Ben.", "Ada likes Ben."]
    distant(text, seeds="Ada,Ben,works_for")
    assert len(facts(tmp_path / "out")) == 2
    distant(text, "--validate", "--entailment-model", entailment_model, seeds="Ada,Ben,works_for")
    assert [doc.text for doc in everything(tmp_path / "out") if doc._.triplets] == text[:1]


@pytest.mark.parametrize("fault", ["cut-off gzip", "not closed"])
def test_a_rerun_goes_on_from_the_finished_shards(distant, relval, tmp_path, monkeypatch, fault):
    monkeypatch.setattr("spacy_relval.distant.corpus.SHARD_CHARACTERS", 1000)
    tree = prose.save_gigaword(tmp_path / "gigaword", 20)
    distant(tree, output="clean")
    file = tree / "data/xin_eng/xin_eng_200102.gz"
    whole = file.read_bytes()
    unclosed = gzip.compress(gzip.decompress(whole).replace(b"</DOC>\n", b"", 1))
    file.write_bytes(whole[:-30] if "gzip" in fault else unclosed)
    error = distant(tree, fails=True)
    assert fault in error and file.name in error and "XIN_ENG_20010201.000" in error
    finished = len(list((tmp_path / "out/shards").iterdir()))
    assert finished and not (tmp_path / "out/train.spacy").exists()
    file.write_bytes(whole)
    distant(tree)
    assert f"Took {finished} finished shards" in relval.stderr
    assert facts(tmp_path / "out") == facts(tmp_path / "clean")


def test_stray_bytes_in_gigaword_and_endless_words_stop_nothing(distant, tmp_path):
    story = b"caf\xe9. Ada saw the red chair.\n</P>\n<P>\n" + b"(" * 6000
    sgml = b'<DOC id="a" type="story" >\n<TEXT>\n<P>\n' + story + b"\n</P>\n</TEXT>\n</DOC>\n"
    (tmp_path / "afp_eng_200101").write_bytes(sgml)
    assert "characters without a space" in distant(tmp_path / "afp_eng_200101")
    assert facts(tmp_path / "out") == [("chair", "Color", "red")]


def test_annotated_texts_join_the_training_part_as_far_as_the_seeds_have_their_labels(
    distant, tmp_path
):
    triplets = [{"head": "vase", "label": label, "tail": "tower"} for label in ("PartOf", "Likes")]
    text = "Ada saw the tower near the vase near the lamp."
    srsly.write_jsonl(tmp_path / "more.jsonl", [{"text": text, "triplets": triplets}])
    printed = distant(prose.texts(5), "--annotated", tmp_path / "more.jsonl")
    (doc,) = [doc for doc in corpus(tmp_path / "out")["train"] if doc.text == text]
    assert toy.words(doc._.triplets) == [("vase", "PartOf", "tower")]
    assert len(judged_pairs(doc)) == 6 and "of 2 annotated triplets" in printed


def test_the_cap_for_a_label_counts_the_annotated_texts_too(distant, tmp_path):
    nouns = ["chair", "table", "vase", "lamp", "tower", "floor"]
    rows = [
        {
            "text": f"Ada saw the {a} near the {b}.",
            "triplets": [{"head": a, "label": "Color", "tail": b}],
        }
        for a, b in combinations(nouns, 2)
    ]
    srsly.write_jsonl(tmp_path / "more.jsonl", rows)
    distant(prose.texts(40), "--annotated", tmp_path / "more.jsonl", "--per-label", 8)
    colours = [tail for _, label, tail in facts(tmp_path / "out") if label == "Color"]
    assert sum(tail in nouns for tail in colours) == 4 and 4 < len(colours) <= 12
