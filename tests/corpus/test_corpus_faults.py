"""What is broken or unjudged is left out, counted and named, and teaches nothing false."""

import json
import os
from itertools import permutations

import pytest
import spacy
from corpus_samples import (
    BRAT,
    JOINED,
    NATIVE,
    SAMPLES,
    SPERT,
    TEXT,
    WORDS,
    doccano,
    lines,
    negatives,
    prodigy,
    region,
    report,
    task,
    triplets,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_relval import RelvalError
from spacy_relval.corpus.docs import record_to_doc, write_docbins
from spacy_relval.corpus.formats import native
from spacy_relval.corpus.formats.choice import files_under, find_format
from spacy_relval.corpus.load import load
from spacy_relval.corpus.parsing import grounding as locate
from spacy_relval.corpus.record import Mention
from spacy_relval.gold import judged_pairs, marks_all_mentions

NAMES = ["Ada", "Bob", "Cyd", "Dag", "Eli"]
LIST = " ".join(NAMES)
FULL_FORMATS = ["jsonl", "spert", "dygie", "brat", "doccano", "label-studio", "prodigy"]
LINE_FORMATS = ["jsonl", "doccano", "prodigy", "dygie", "opennre"]
AWAY = 9
"""A word beyond the end of the text."""


def written(format, marked, links):
    """`LIST` with mentions of the words at `marked`, and (head, label, tail) links among them."""

    def span(i, start="start", end="end"):
        return {start: 4 * i, end: 4 * i + 3, "label": "X"}

    match format:
        case "jsonl":
            found = [{"head": span(h), "label": x, "tail": span(t)} for h, x, t in links]
            return {"text": LIST, "mentions": list(map(span, marked)), "triplets": found}
        case "spert":
            entities = [{"start": i, "end": i + 1, "type": "X"} for i in marked]
            at = marked.index
            found = [{"head": at(h), "type": x, "tail": at(t)} for h, x, t in links]
            return {"tokens": NAMES, "entities": entities, "relations": found}
        case "dygie":
            found = [[h, h, t, t, x] for h, x, t in links]
            ner = [[i, i, "X"] for i in marked]
            return {"sentences": [NAMES], "ner": [ner], "relations": [found]}
        case "brat":
            rows = [f"T{i}\tX {4 * i} {4 * i + 3}" for i in marked]
            rows += [f"R{n}\t{x or '?'} Arg1:T{h} Arg2:T{t}" for n, (h, x, t) in enumerate(links)]
            return LIST, "\n".join(rows)
        case "doccano":
            entities = [{"id": i, **span(i, "start_offset", "end_offset")} for i in marked]
            found = [{"from_id": h, "type": x, "to_id": t} for h, x, t in links]
            return {"text": LIST, "entities": entities, "relations": found}
        case "label-studio":
            result = [region(f"m{i}", 4 * i, 4 * i + 3, None) for i in marked]
            for h, x, t in links:
                ends = {"from_id": f"m{h}", "to_id": f"m{t}"}
                result.append({"type": "relation", "labels": [x], **ends})
            return [{**task({"result": result}), "data": {"text": LIST}}]
    found = [{"head_span": span(h), "label": x, "child_span": span(t)} for h, x, t in links]
    return {"text": LIST, "spans": list(map(span, marked)), "relations": found, "answer": "accept"}


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.mark.parametrize("format", FULL_FORMATS)
def test_a_broken_mention_takes_only_its_own_pairs_with_it(read, nlp, format):
    corpus = read(format, written(format, [0, 1, 2, AWAY], [(0, "r", 1), (2, "r", AWAY)]))
    assert triplets(corpus) == [("Ada", "r", "Bob")]
    assert corpus.report[0].endswith("1 record, 2 relations")
    assert "1 mention left out: broken\n    " in report(corpus) and "range" in report(corpus)
    assert "1 relation skipped" in report(corpus) and corpus.has_faults
    doc = record_to_doc(nlp, corpus.records[0])
    assert judged_pairs(doc) == {((0, 3), (4, 7)), ((4, 7), (0, 3))}
    assert not marks_all_mentions(doc) and [token.ent_iob_ for token in doc[2:4]] == ["B", ""]


link = st.tuples(st.integers(0, 4), st.sampled_from(["r", None, "None"]), st.integers(0, 4))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(FULL_FORMATS), st.lists(link, max_size=5), st.sets(st.integers(0, 4)))
def test_a_pair_is_unrelated_unless_a_relation_may_join_it(read, format, links, loose):
    loose = sorted(loose)[:2]
    links = [(0, "r", 1), *(x for x in links if x[0] != x[2]), *((i, "r", AWAY) for i in loose)]
    (record,) = read(format, written(format, [0, 1, 2, 3, 4, AWAY], links)).records
    related, denied, unlabelled = (
        {(h, t) for h, x, t in links if x == label} for label in ("r", "None", None)
    )
    if not loose and not unlabelled:
        assert record.negatives is None
        return
    found = {(head.start // 4, tail.start // 4) for head, tail in record.negatives}
    open_pairs = {
        pair
        for pair in permutations(range(5), 2)
        if pair not in related and not {pair, pair[::-1]} & unlabelled
    }
    assert {pair for pair in open_pairs if not set(pair) & set(loose)} <= found
    assert found <= {pair for pair in open_pairs if pair in denied or not set(pair) & set(loose)}


@pytest.mark.parametrize(
    "change",
    [
        {"head": "Oslo", "tail": "Bergen"},
        {"head": "Oslo", "tail": 5},
        {"head": "Oslo", "tail": "Oslo"},
    ],
)
def test_a_native_triplet_that_lacks_an_end(read, change):
    good = NATIVE["triplets"][0]
    row = {"text": TEXT, "mentions": ["Ada", "Norvane", "Oslo"], "triplets": [good, good | change]}
    assert negatives(read("jsonl", row).records[0]) == {("Norvane", "Ada")}


def test_a_rejected_triplet_says_nothing_of_its_pairs_other_labels(read):
    rejected = {"head": "Ada", "label": "born_in", "tail": "Oslo", "valid": False}
    row = {"text": TEXT, "mentions": ["Oslo"], "triplets": [*NATIVE["triplets"], rejected]}
    unrelated = negatives(read("jsonl", row).records[0])
    assert unrelated == {("Norvane", "Ada"), ("Norvane", "Oslo"), ("Oslo", "Norvane")}


def test_names_that_are_not_in_the_text_do_not_make_a_file_unreadable(read):
    corpus = read("jsonl", {**NATIVE, "mentions": ["Ada", "A. Okoye", "Bergen", "Bo", "Cy"]})
    assert "4 mentions left out: not in the text" in report(corpus)
    assert not corpus.records[0].all_mentions


@pytest.mark.parametrize(
    "row",
    [
        f"{TEXT},Norvane,Ada,",
        f"{TEXT},Norvane,,employs",
        f"{TEXT},Norvane,Adda,employs",
        f"{TEXT},Norvane, Inc.,Ada,employs",
        ",Norvane,Ada,employs",
    ],
)
def test_a_faulty_csv_row_leaves_its_pair_unjudged(read, row):
    corpus = read("csv", f"{SAMPLES['csv']}{row}\n")
    assert (triplets(corpus), corpus.records[0].negatives) == (JOINED, [])
    assert "1 relation skipped" in report(corpus) and "line 3" in report(corpus)


def test_a_text_that_returns_in_a_broken_record_is_not_taken_as_complete(read):
    broken = SAMPLES["opennre"].replace("[2, 3]", "[2, 30]")
    assert read("opennre", SAMPLES["opennre"] + broken).records[0].negatives == []


@pytest.mark.parametrize(
    ("format", "good", "unjudged"),
    [
        ("jsonl", NATIVE, {"text": TEXT, "mentions": ["Ada", "Oslo"]}),
        ("spert", SPERT, {**SPERT, "relations": None}),
        ("doccano", doccano(), {"text": TEXT, "label": [[0, 3, "X"], [22, 26, "X"]]}),
        ("prodigy", prodigy(), {**prodigy(), "relations": [], "_view_id": "ner_manual"}),
    ],
)
def test_a_record_that_was_never_judged_keeps_its_mentions(read, format, good, unjudged):
    _, record = read(format, lines(good, unjudged)).records
    assert (record.negatives, len(record.mentions), record.all_mentions) == ([], 2, True)


@pytest.mark.parametrize("format", sorted(SAMPLES.keys() - {"brat"}))
@pytest.mark.parametrize("label", ["None", "N/A", "no relation", "NO_RELATION", "-", "–", "nil"])
def test_the_usual_spellings_of_no_relation(read, format, label):
    corpus = read(format, SAMPLES[format].replace("works_for", label))
    assert not triplets(corpus) and f"1 relation judged negative ({label})" in report(corpus)
    assert corpus.records[0].negatives is None or ("Ada", "Norvane") in negatives(corpus.records[0])


def test_labels_that_only_resemble_them(read):
    for label in ("Negative", "Other", "not_part_of", "+"):
        assert triplets(read("brat", BRAT.replace("works_for", label)))[0][1] == label
    assert triplets(read("brat", BRAT.replace("works_for", "-"))) == []
    assert (
        triplets(read("brat", BRAT.replace("works_for", "-"), names={"-": "works_for"})) == JOINED
    )


@pytest.mark.parametrize("format", LINE_FORMATS)
@pytest.mark.parametrize("bad", ['{"text": "cut\n', "[1]\n", "{}\n", "Exported today\n"])
def test_a_broken_line_anywhere(read, format, bad):
    for place in range(3):
        rows = [SAMPLES[format]] * 2
        corpus = read(format, "".join([*rows[:place], bad, *rows[place:]]))
        assert triplets(corpus) == JOINED * 2
        assert corpus.report[1] == "  1 record left out: broken"
        assert f"line {place + 1}: " in corpus.report[2]


@pytest.mark.parametrize("format", LINE_FORMATS)
def test_a_cut_off_last_line_is_refused(read, format):
    with pytest.raises(RelvalError, match="line 9: .*cut off"):
        read(format, (SAMPLES[format] * 9)[:-9])


@pytest.mark.parametrize(("good", "bad", "is_read"), [(1, 1, 1), (5, 5, 1), (2, 3, 0), (0, 1, 0)])
def test_a_file_is_refused_when_most_of_it_is_broken(read, good, bad, is_read):
    for broken in ({"text": 5}, doccano(head=(40, 43), tail=(50, 53))):
        content = lines(*[doccano()] * good, *[broken] * bad)
        if is_read:
            assert triplets(read("doccano", content)) == JOINED * good
        else:
            with pytest.raises(RelvalError, match=f"line {good + 1}: .*The format doccano is"):
                read("doccano", content)


def test_a_broken_mark_does_not_hide_how_the_others_count(read):
    marks = BRAT.replace("0 3", "3 6").replace("11 18", "14 21") + "T3\tLOC 0 4\tOslo\n"
    corpus = read("brat", ("🙂 " + TEXT, marks))
    assert triplets(corpus) == JOINED and "line 4: offsets 0-4 don't fit" in report(corpus)


def test_an_id_that_is_used_twice(read):
    corpus = read("brat", BRAT + "T3\tX 22 26\tOslo\nT3\tX 4 10\tjoined\nR2\tin Arg1:T2 Arg2:T3\n")
    assert triplets(corpus) == JOINED and "several mentions: 1" in report(corpus)
    assert not any("Norvane" in pair for pair in negatives(corpus.records[0]))


def test_a_brat_folder_with_one_document_that_cannot_be_read(tmp_path):
    for name, content in {"a.ann": BRAT, "a.txt": TEXT, "b.ann": BRAT}.items():
        (tmp_path / name).write_text(content)
    corpus = load(tmp_path, find_format("brat"))
    assert triplets(corpus) == JOINED and "b.txt, is missing" in report(corpus)


@pytest.mark.parametrize("format", [name for name in SAMPLES if SAMPLES[name][0] in "[{"])
def test_half_an_emoji_keeps_the_offsets(read, nlp, tmp_path, format):
    content = SAMPLES[format].replace("Ada", "Ad\\ud83d").replace('"ada', '"ad\\ud83d')
    corpus = read(format, content.replace("works_for", "works\\ude00"))
    assert triplets(corpus) == [("Ad\ufffd", "works\ufffd", "Norvane")]
    assert "read as U+FFFD" in report(corpus)
    write_docbins({tmp_path / "out.spacy": [record_to_doc(nlp, corpus.records[0])]})


def test_links_are_followed_once(tmp_path):
    folder, outside = tmp_path / "corpus", tmp_path / "outside"
    for file in (folder / "real/a.txt", outside / "b.txt", tmp_path / "above.txt"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    links = {"again": folder / "real", "a.txt": folder / "real/a.txt", "more": outside}
    links |= {"up": tmp_path, "real/loop": folder, "knot": folder / "knot", ".hidden": outside}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    found = [file.relative_to(folder).as_posix() for file in files_under(folder)]
    assert found == ["knot", "more/b.txt", "real/a.txt"]


def test_a_folder_with_empty_files_and_a_latin_1_name(tmp_path):
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "blank.jsonl").write_text("\n")
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.jsonl")).write_text(lines(NATIVE, {"text": WORDS}))
    except OSError, UnicodeError:
        pytest.skip("this file system has only Unicode names")
    corpus = load(tmp_path, find_format("jsonl"))
    assert triplets(corpus) == JOINED
    assert b"passed over: blank.jsonl, empty.jsonl" in report(corpus).encode()
    assert "caf\\xe9.jsonl, line 2" in report(corpus)


def test_a_name_that_recurs_is_looked_up_once(read, monkeypatch):
    found = []

    def counted(text, phrase):
        found.extend(occurrences := locate.find_occurrences(text, phrase))
        return occurrences

    monkeypatch.setattr(native, "find_occurrences", counted)
    names = [f"Ada{i}" for i in range(300)]
    row = {
        "text": " ".join(f"{name} joined Norvane, as it says." for name in names),
        "mentions": ["Norvane"] * 300,
        "triplets": [{"head": name, "label": "r", "tail": "Norvane"} for name in names],
    }
    (record,) = read("jsonl", json.dumps(row)).records
    assert {r.tail.start - r.head.end for r in record.relations} == {len(" joined ")}
    assert len(found) == 900


def occurrences(cuts):
    cuts = sorted(cuts)
    return [Mention(start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=False)]


@settings(max_examples=200)
@given(*[st.sets(st.integers(0, 30)).map(occurrences)] * 2)
def test_the_closest_pair_is_the_closest_of_all(heads, tails):
    def distance(head, tail):
        gap = max(head.start, tail.start) - min(head.end, tail.end)
        return gap < 0, gap

    pairs = [(head, tail) for head in heads for tail in tails if head != tail]
    assert locate.closest_pair(heads, tails) == min(pairs, key=lambda p: distance(*p), default=None)
