"""Small exports as their tools write them. The files in `cases/` are model-written."""

import io
import zipfile
from pathlib import Path

import pytest
from corpus_samples import (
    JOINED,
    SAMPLES,
    TEXT,
    annotation,
    doccano,
    lines,
    negatives,
    opennre,
    region,
    report,
    tacred,
    task,
    triplets,
)

from spacy_relval import RelvalError
from spacy_relval.corpus.formats.choice import FORMATS, find_format
from spacy_relval.corpus.load import load
from spacy_relval.corpus.raw_text import gigaword

CASES = Path(__file__).with_name("cases")
ROOF = ("roof", "PartOf", "barn")


def case(name, format):
    return load(CASES / name, find_format(format))


@pytest.mark.parametrize(
    ("name", "format", "documents", "expected"),
    [
        ("brat-tail", "brat", 1, [ROOF]),
        ("brat-zero-width", "brat", 1, [ROOF]),
        ("doccano-export.zip", "doccano", 1, [ROOF]),
        ("doccano-members", "doccano", 1, [ROOF]),
        ("dygie-no-relations-key.jsonl", "dygie", 2, [ROOF]),
        ("kbp37-empty-tag.txt", "kbp37", 1, [("Norvane", "org:city_of_headquarters", "Oslo")]),
        ("ls-nested.json", "label-studio", 1, [ROOF]),
        ("ls-no-quotes.json", "label-studio", 1, [ROOF]),
        ("ls-stray-space.json", "label-studio", 1, [ROOF]),
        ("ls-taxonomy.json", "label-studio", 1, [ROOF]),
        ("ls-two-texts.json", "label-studio", 2, [ROOF]),
        ("negative-spellings.csv", "csv", 5, [("roof", "Material", "tin")]),
        ("opennre-anno.txt", "opennre", 1, [("roof", x, "barn") for x in ("part_of", "covers")]),
        ("opennre-folder", "opennre", 1, [("roof", "part_of", "barn")]),
        ("opennre-others.txt", "opennre", 2, [("roof", "part_of", "barn")]),
        ("prodigy-mixed.jsonl", "prodigy", 2, [ROOF]),
        (
            "fewrel-semeval.json",
            "fewrel",
            2,
            [("roof", "Component-Whole", "barn"), ("lid", "Component-Whole", "jar")],
        ),
    ],
)
def test_a_case(name, format, documents, expected):
    corpus = case(name, format)
    assert (len(corpus.records), triplets(corpus)) == (documents, expected)


def test_one_broken_annotation_in_an_export():
    corpus = case("doccano-one-broken.jsonl", "doccano")
    assert len(triplets(corpus)) == 7
    assert "1 mention left out: broken" in report(corpus)
    assert "line 4: offsets 40-44 are out of range" in report(corpus)
    assert [record.all_mentions for record in corpus.records].count(False) == 1


def test_a_mention_of_no_words_costs_nothing():
    corpus = case("ls-stray-space.json", "label-studio")
    assert "(task 1): the mention at offsets 8-9 is only white space" in report(corpus)
    assert (corpus.records[0].all_mentions, corpus.records[0].negatives) == (True, None)


@pytest.mark.parametrize("name", ["dygie-no-relations-key.jsonl", "prodigy-mixed.jsonl"])
def test_a_record_without_a_relation_layer(name):
    assert [r.negatives for r in case(name, name.split("-")[0]).records] == [None, []]


@pytest.mark.parametrize("name", ["docred.json", "inception.tsv", "ubiai.json"])
def test_an_unknown_format_is_refused_in_one_line(name):
    for format in FORMATS:
        with pytest.raises(RelvalError, match=rf"\A.*{name}.*The format {format.name} is.*\Z"):
            load(CASES / name, format)


def test_label_studio_types_and_texts():
    def mentions(name):
        records = case(name, "label-studio").records
        return [[(r.text[m.start : m.end], m.label) for m in r.mentions] for r in records]

    assert mentions("ls-taxonomy.json") == [[("barn", "Building"), ("roof", "Part")]]
    assert mentions("ls-two-texts.json") == [
        [("Barn", "Thing")],
        [("barn", "Thing"), ("roof", "Thing")],
    ]
    with pytest.raises(RelvalError, match="'text' holds an address"):
        mentions("ls-url.json")


def test_label_studio_asks_for_a_field_that_it_cannot_tell(read):
    unquoted = annotation()
    unquoted["result"][1:] = [region("a", 0, 3, None), region("b", 11, 18, None)]
    other = "Bob played Othello in Rome ."
    with pytest.raises(RelvalError, match="'a', 'b'; rename the annotated one to 'shown'"):
        read("label-studio", [{**task(unquoted), "data": {"a": other, "b": TEXT}}])
    renamed = {**task(unquoted), "data": {"a": other, "shown": TEXT}}
    assert triplets(read("label-studio", [renamed])) == JOINED


def test_a_label_studio_relation_between_two_texts(read):
    marked = annotation()
    marked["result"] += [
        {**region("c", 2, 8, "longer"), "to_name": "text"},
        {"type": "relation", "from_id": "c", "to_id": "a", "labels": ["about"]},
    ]
    corpus = read("label-studio", [task(marked)])
    assert triplets(corpus) == JOINED
    assert "1 relation skipped: head and tail lie in different texts" in report(corpus)


def test_doccano_members_who_disagree(tmp_path):
    full, other = {**doccano(), "id": 1}, {**doccano(tail=(22, 26)), "id": 1}
    full["entities"].append({"id": 3, "start_offset": 22, "end_offset": 26})
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("ben.jsonl", lines(other))
        archive.writestr("mira.jsonl", "\ufeff" + lines(full))
        archive.writestr("__MACOSX/._mira.jsonl", b"\xff")
    (tmp_path / "export.zip").write_bytes(stream.getvalue())
    corpus = load(tmp_path, find_format("doccano"))
    assert triplets(corpus) == JOINED
    assert negatives(corpus.records[0]) == {
        ("Norvane", "Ada"),
        ("Norvane", "Oslo"),
        ("Oslo", "Norvane"),
    }
    (tmp_path / "export.zip").write_bytes(stream.getvalue()[:-30])
    with pytest.raises(RelvalError, match="export.zip: not a whole zip file"):
        load(tmp_path, find_format("doccano"))


def test_opennre_lines_in_python_syntax(read):
    assert triplets(read("opennre", f"{opennre()!r}\n{opennre()!r}")) == JOINED * 2


def test_semeval_labels_in_tacred_json(read):
    corpus = read("tacred", [tacred(relation="employs(e2,e1)"), tacred(relation="Other")])
    assert triplets(corpus) == [("Norvane", "employs", "Ada")]


@pytest.mark.parametrize("separator", "\t,;")
def test_a_quotation_across_rows(read, separator):
    content = (CASES / "quote-spans-rows.tsv").read_text().replace("\t", separator)
    corpus = read("csv", content)
    assert [tail for _, _, tail in triplets(corpus)] == ["tin", "brick", "oak", "stone"]
    assert corpus.records[0].text == '"The roof is tin.'


def test_a_quoted_cell_whose_lines_have_as_many_commas_as_a_row(read):
    text = f"Well, then, you see, Bo\n{TEXT}"
    corpus = read("csv", f'text,head,tail,label\n"{text}",Ada,Norvane,works_for\n')
    assert [record.text for record in corpus.records] == [text]


def test_csv_offsets_count_the_first_spaces_of_a_text(read):
    header = "label,text,head,tail,head_start,head_end,tail_start,tail_end\n"
    assert triplets(read("csv", f"{header}works_for,  {TEXT},,,2,5.0,1.3E+01,20\n")) == JOINED


def test_a_csv_cell_is_left_to_the_sentence_splitter(read):
    assert read("csv", SAMPLES["csv"]).records[0].sentence_starts is None
    assert read("semeval", SAMPLES["semeval"]).records[0].sentence_starts == [0]


def test_a_hanging_hyphen_in_gigaword():
    sgml = (CASES / "gigaword-hyphen.sgml").read_text().replace("barns", "well-\nto-do barns")
    (document,) = gigaword.parse(sgml.splitlines(), "news")
    assert document.content("TEXT") == "It lists both pre- and post-war well-to-do barns & sheds."
