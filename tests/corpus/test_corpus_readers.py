"""Each format's reader, on invented files."""

import json
import re

import pytest
from corpus_samples import (
    BRAT,
    JOINED,
    NATIVE,
    SAMPLES,
    SPERT,
    TEXT,
    WORDS,
    annotation,
    doccano,
    lines,
    negatives,
    opennre,
    prodigy,
    region,
    report,
    tacred,
    task,
    triplets,
)

from spacy_relval import RelvalError
from spacy_relval.corpus.formats.choice import FORMATS, find_format

NAMES = [format.name for format in FORMATS if format.name != "spacy"]


@pytest.mark.parametrize("name", NAMES)
def test_every_format_reads_the_same_however_it_is_saved(read, name):
    for content in (SAMPLES[name], "\ufeff\r\n" + SAMPLES[name].replace("\n", "\r\n") + " \r\n"):
        corpus = read(name, content)
        assert [record.text for record in corpus.records] == [TEXT]
        assert triplets(corpus) == JOINED
        assert corpus.report[0].endswith("1 record, 1 relation")


@pytest.mark.parametrize("name", NAMES)
def test_the_wrong_format_says_what_it_expected(read, name):
    for other in NAMES:
        if other != name:
            with pytest.raises(RelvalError, match=f"corpus.*The format {name} is") as error:
                read(name, SAMPLES[other])
            assert "\n" not in str(error.value)


@pytest.mark.parametrize("name", NAMES)
def test_a_cut_off_file_gives_no_traceback(read, name):
    for length in range(0, len(SAMPLES[name]), 7):
        try:
            read(name, SAMPLES[name][:length])
        except RelvalError as error:
            assert "corpus" in str(error)


def replacements(value):
    """The value, with each of its parts in turn replaced by something else or removed."""
    yield from (None, "x", -1, 99, 1.5, True, [], [[]], {}, "\ud83d")
    if isinstance(value, dict):
        for key in value:
            yield {k: v for k, v in value.items() if k != key}
            yield from ({**value, key: new} for new in replacements(value[key]))
    elif isinstance(value, list):
        for i, item in enumerate(value):
            yield from ([*value[:i], new, *value[i + 1 :]] for new in replacements(item))


@pytest.mark.parametrize("name", [name for name in NAMES if SAMPLES[name][0] in "[{"])
def test_a_wrong_value_anywhere_gives_no_traceback(read, name):
    for content in replacements(json.loads(SAMPLES[name])):
        try:
            read(name, json.dumps(content))
        except RelvalError as error:
            assert "corpus" in str(error)


def test_format_names():
    assert find_format("LabelStudio").name == "label-studio"
    assert find_format("TSV").name == "csv"
    with pytest.raises(RelvalError, match="must be one of: semeval, tacred"):
        find_format("xml")


def test_semeval_judges_its_pair_both_ways(read):
    corpus = read(
        "semeval", '1\t"A "<e1>cat</e1>" and<e2>dog</e2>s."\nOther\n' + SAMPLES["semeval"]
    )
    other, related = corpus.records
    assert other.text == 'A "cat" anddogs.'
    assert negatives(other) == {("cat", "dog"), ("dog", "cat")}
    assert negatives(related) == {("Norvane", "Ada")}
    assert not other.all_mentions
    assert "1 relation judged negative (Other)" in report(corpus)


def test_kbp37_has_spaces_in_its_tags(read):
    corpus = read("kbp37", '0\t" <e1> Ada </e1> joined <e2> Norvane </e2> "\nper:at(e1,e2)\n\n\n')
    assert corpus.records[0].text == "Ada joined Norvane"
    assert triplets(corpus) == [("Ada", "per:at", "Norvane")]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('2\t"<e1>a <e2>b</e2>"\nOther\n', r"line 4 \(record 2\): the tag <e1> is not closed"),
        ('2\t"<e1>a</e1> b"\nOther\n', "<e2> is missing"),
        ('2\t"<e1></e1> <e2>b</e2>"\nOther\n', "<e1> holds no text"),
        ('2\t"<e1>a</e1> <e2>b</e2>"\nComment:\n', "no line with a label"),
        ('2\t"a b"\nOther\n', "expected a sentence"),
        ('2\t"<e1>a</e1> <e2>b</e2>"\nOwns(e1,e1)\n', "expected a label"),
    ],
)
def test_a_broken_semeval_record_is_left_out(read, record, message):
    corpus = read("semeval", SAMPLES["semeval"] + record + SAMPLES["semeval"])
    assert triplets(corpus) == JOINED * 2
    assert re.search(f"1 record left out: broken\n.*{message}", report(corpus))


@pytest.mark.parametrize("end", ["", "\n", "\nworks_f", "\nOwns(e1,"])
def test_a_cut_off_semeval_file_is_refused(read, end):
    with pytest.raises(RelvalError, match="cut off"):
        read("semeval", SAMPLES["semeval"] + '2\t"<e1>a</e1> <e2>b</e2>"' + end)


def test_a_sentence_that_starts_like_a_comment(read):
    corpus = read("semeval", "Comments by <e1>Ada</e1> upset <e2>Bo</e2>.\nupset\nComment: hm\n")
    assert triplets(corpus) == [("Ada", "upset", "Bo")]


def test_tacred_judges_one_direction_and_restores_brackets(read):
    tokens = ["Ada", "-LRB-", "Norvane", "-RRB-"]
    corpus = read("tacred", [tacred(token=tokens, relation="no_relation"), tacred()])
    assert corpus.records[0].text == "Ada ( Norvane )"
    assert [negatives(record) for record in corpus.records] == [{("Ada", "Norvane")}, set()]
    assert [mention.label for mention in corpus.records[0].mentions] == ["PER", "ORG"]
    corpus = read("tacred", [tacred(), tacred(obj_end=6)])
    assert re.search("record 2: .* out of range for 6 tokens", report(corpus))


def test_spert_with_parts(read):
    content = {"train": [SPERT, SPERT], "dev": [SPERT]}
    assert [r.part for r in read("spert", content).records] == ["train", "train", "dev"]
    assert len(read("spert", content, part="dev").records) == 1


def test_native_strings_mean_the_nearest_occurrences(read):
    row = {**NATIVE, "text": "Ada left. Later, Ada joined NORVANE, the old Norvane."}
    (record,) = read("jsonl", row).records
    assert [(m.start, m.end) for m in record.mentions] == [(17, 20), (45, 52)]
    assert (record.negatives, record.all_mentions) == (None, False)


def test_native_mentions_give_types_and_negatives_limit_what_was_judged(read):
    mentions = [{"text": "Ada", "label": "PER"}, "Norvane", {"start": 22, "end": 26}]
    (record,) = read(
        "jsonl", {**NATIVE, "mentions": mentions, "negatives": [["Ada", "Oslo"]]}
    ).records
    assert record.relations[0].head.label == "PER"
    assert negatives(record) == {("Ada", "Oslo"), ("Oslo", "Ada"), ("Norvane", "Ada")}
    assert record.all_mentions


def test_every_relation_is_out_or_counted(read):
    good = NATIVE["triplets"][0]
    changes = [{}, {}, {"tail": "Bergen"}, {"tail": "Ada"}, {"label": ""}, {"label": "None"}]
    changes += [{"valid": False}, {"label": "Works-For"}]
    corpus = read("jsonl", {"text": TEXT, "triplets": [good | c for c in changes]}, ["none", "nil"])
    assert len(triplets(corpus)) == 2
    assert corpus.report[0].endswith("8 relations")
    assert sum(line.startswith("  1 relation") for line in corpus.report) == 6
    assert "no label\n    " in report(corpus)
    assert "no relation has the negative label 'nil'" in report(corpus)
    assert "look alike, but are kept apart: 'Works-For', 'works_for'" in report(corpus)


def test_brat_beyond_plain_relations(read):
    more = (
        "T3\tORG 11 18;22 26\tNorvane Oslo\nT4\tJoin 4 10\tjoined\nE1\tJoin:T4 Who:T1\n"
        "*\tSame T2 T3\nR2\tcause Arg1:E1 Arg2:T1\nR3\tlost Arg1:T1 Arg2:T9\t\n"
        "A1\tNegated E1\n#1\tAnnotatorNotes T1\ta note\nN1\tReference T1 Wiki:1\tAda\n"
    )
    corpus = read("brat", BRAT + more)
    wide = "Norvane in Oslo"
    assert triplets(corpus) == [*JOINED, ("Norvane", "Same", wide), (wide, "Same", "Norvane")]
    for part in ("events skipped: 1", "attributes skipped: 1", "notes skipped: 1", "is an event"):
        assert part in report(corpus)
    assert "corpus.ann, line 9" in report(corpus)


@pytest.mark.parametrize(
    ("before", "counted"),
    [("\r\n\r\n", 4), ("\r\n\r\n", 2), ("\n\n", 4), ("🙂🙂 ", 3), ("🙂🙂 ", 5), ("\ufeff", 1)],
)
def test_offsets_follow_the_quoted_text(read, before, counted):
    marks = (
        f"T1\tPER {counted} {counted + 3}\tAda\nT2\tORG {counted + 11} {counted + 18}\tNorvane\n"
    )
    corpus = read("brat", (before + TEXT, marks + BRAT.splitlines()[2]))
    assert triplets(corpus) == JOINED
    assert corpus.records[0].text == before.lstrip("\ufeff") + TEXT


def test_offsets_that_fit_no_counting_are_refused(read):
    with pytest.raises(RelvalError, match="line 2: offsets 4-10 hold 'joined', not .*'Norvane'"):
        read("brat", BRAT.replace("11 18", "4 10"))


def test_label_studio_directions_and_labels(read):
    backwards = [("Norvane", "works_for", "Ada")]
    assert triplets(read("label-studio", [task(annotation("left"))])) == backwards
    assert triplets(read("label-studio", [task(annotation("bi"))])) == JOINED + backwards
    assert len(triplets(read("label-studio", [task(annotation(labels=["a", "b"]))]))) == 2


def test_label_studio_takes_one_annotation_of_a_task(read):
    old, new = annotation(labels=["old"], updated_at="2021"), annotation(updated_at="2022")
    cancelled = annotation(labels=["cancelled"], was_cancelled=True, updated_at="2023")
    tasks = [task(new, old, cancelled), task({**old, "ground_truth": True}, new)]
    corpus = read("label-studio", [*tasks, task(cancelled), task(), task({"result": []})])
    assert [label for _, label, _ in triplets(corpus)] == ["works_for", "old"]
    assert [record.text for record in corpus.records] == [TEXT] * 3
    assert corpus.report[0].endswith("5 records, 6 relations")
    assert "1 record left out: cancelled" in report(corpus)


def test_label_studio_relations_without_a_label(read):
    tasks = [task(annotation(labels=[]))]
    with pytest.raises(RelvalError, match=r"no label.*record 1 \(task 7\).*--default-label"):
        read("label-studio", tasks)
    assert triplets(read("label-studio", tasks, names={"": "works_for"})) == JOINED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("label-studio", [{"text": TEXT, "label": [], "annotator": 1}], "JSON-MIN"),
        ("label-studio", [task({"result": [region("a", 0, 3, "Ada")]})], "holds no relations"),
        ("doccano", {"text": TEXT, "label": [[0, 3, "PER"]]}, "holds no relations"),
        ("doccano", {**doccano(), "relations": []}, "holds no relations"),
        ("doccano", doccano(to_id=5), "head or tail is missing: 1, first in .*line 1"),
        ("prodigy", prodigy(answer="reject"), "the answer is reject"),
    ],
)
def test_an_export_without_relations_is_refused(read, name, content, message):
    with pytest.raises(RelvalError, match=message):
        read(name, content)


@pytest.mark.parametrize("shift", [2, 3, 4])
def test_doccano_counts_graphemes_code_points_or_utf16(read, shift):
    before = "👍🏽 " if shift < 4 else "🙂\u200b "
    row = doccano(before + TEXT, (shift, shift + 3), (shift + 11, shift + 18))
    assert triplets(read("doccano", row)) == JOINED


def test_prodigy_takes_accepted_tasks_whose_other_pairs_are_negative(read):
    corpus = read("prodigy", lines(prodigy(), prodigy("No-rel"), prodigy(answer="ignore")))
    assert triplets(corpus) == JOINED
    assert [record.negatives for record in corpus.records] == [None, None]
    assert corpus.report[0].endswith("3 records, 3 relations")


def test_dygie_positions_run_through_the_document(read):
    row = {
        "sentences": [["Hello", "."], WORDS],
        "ner": [[], [[2, 2, "PER"], [4, 6, "ORG"]]],
        "relations": [[], [[2, 2, 4, 6, "works_for"]]],
    }
    corpus = read("scierc", row)
    assert triplets(corpus) == [("Ada", "works_for", "Norvane in Oslo")]
    assert corpus.records[0].sentence_starts == [0, 8]
    assert corpus.records[0].relations[0].tail.label == "ORG"


def test_opennre(read):
    by_characters = {"text": TEXT, "h": {"pos": [11, 18]}, "t": {"pos": [0, 3]}}
    assert triplets(read("opennre", {**by_characters, "relation": "works_for(e2,e1)"})) == JOINED
    assert negatives(read("opennre", opennre("NA")).records[0]) == {("Ada", "Norvane")}
    with pytest.raises(RelvalError, match="the position of 'oslo' holds 'Ada'"):
        read("opennre", opennre(head="oslo"))


@pytest.mark.parametrize("name", ["opennre", "fewrel", "csv"])
def test_a_list_of_positives_gets_negatives(read, name):
    assert read(name, SAMPLES[name]).records[0].negatives is None


def test_csv_rows_with_one_text_make_one_record(read):
    rows = f"{TEXT},Ada,Oslo,no_relation\n{TEXT},Ada,Bergen,lives_in\n"
    corpus = read("csv", SAMPLES["csv"] + rows)
    (record,) = corpus.records
    assert negatives(record) == {("Ada", "Oslo"), ("Oslo", "Ada"), ("Norvane", "Ada")}
    assert "not in the text\n" in report(corpus) and "line 4" in report(corpus)


@pytest.mark.parametrize(
    "content",
    [
        f"Relations;;;\n\n Sentence ;Label;Head;Tail;\n;;;\n{TEXT};works_for; Ada ;Norvane;\n",
        f'sep=,\n"text", "head", "tail", "label"\n"{TEXT}", "Ada", "Norvane", "works_for"',
        f'text\thead\ttail\tlabel\n"Hi," said Bo. {TEXT}\tAda\tNorvane\tworks_for\n',
        f"text|head|tail|label|tail_start|tail_end\n{TEXT}|Ada||works_for|11.0|18.0\n",
        f'text,head,tail,label\n"{TEXT}\n{"long " * 30_000}",Ada,Norvane,works_for\n',
    ],
    ids=["title", "spaces", "raw quotes", "offsets", "long cell"],
)
def test_csv_as_people_save_it(read, content):
    assert triplets(read("csv", content)) == JOINED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,head,tail,label\nWell, Ada met Bo,Ada,Bo,met\n", "line 2: the header has 4 cells"),
        (SAMPLES["csv"] + '"Ada met B', "line 3: the file seems to be cut off"),
        ("text,head,tail,label,relation\n", "'label' and 'relation' could each be the label"),
    ],
)
def test_ambiguous_csv(read, content, message):
    with pytest.raises(RelvalError, match=message):
        read("csv", content)
