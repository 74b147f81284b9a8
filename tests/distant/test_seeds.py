import bz2
import csv
import io
import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relval import RelvalError
from spacy_relval.distant.seeds.load import load_seeds
from spacy_relval.pipeline.noun_mentions import term_key

PAIRS = {
    ("wheel", "car"): ["part_of"],
    ("coffee table", "table"): ["is_a"],
    ("leg", "table"): ["part_of"],
}


def read(tmp_path, content, name="seeds.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_seeds([str(tmp_path / name)])


@pytest.mark.parametrize(
    "content",
    [
        "head,tail,label\nwheel,car,part_of\ncoffee table,table,is_a\nleg,table,part_of\n",
        "wheel\tcar\tpart_of\ncoffee table\ttable\tis_a\nleg\ttable\tpart_of",
        "\ufeffOur seeds;;\r\n;;\r\nSubject;Relation;Object\r\nWheel;part_of;CAR\r\n;;\r\n"
        '"Coffee-table" ; is_a; table\r\nleg;Part_Of;table\r\n'.replace('" ;', '";'),
        "From,To,Type\nwheel,car,part_of\ncoffee table,table,is_a\nleg,table,part_of\n",
        "target,edge,source\ncar,part_of,wheel\ntable,is_a,coffee table\ntable,part_of,leg\n",
        "a,relation,b\nwheel,part_of,car\ncoffee table,is_a,table\nleg,part_of,table\n",
        '"wheel,car,part_of\ncoffee table,table,is_a\nleg",table,part_of\nleg,car,None\n',
        "Our seeds,,\nwheel,car,part_of,\n\ncoffee table,table,is_a,\nleg,table,part_of,\n",
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, content):
    assert read(tmp_path, content).pairs == PAIRS


@given(
    st.lists(st.tuples(*[st.text('aé ,;"\t', max_size=5).map("x{}y".format)] * 2), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_table_is_read_back(tmp_path_factory, pairs, separator):
    stream = io.StringIO()
    rows = [("head", "tail", "label"), *((*pair, "r") for pair in pairs)]
    csv.writer(stream, delimiter=separator).writerows(rows)
    seeds = read(tmp_path_factory.mktemp("seeds"), stream.getvalue())
    assert set(seeds.pairs) == {(term_key(head), term_key(tail)) for head, tail in pairs}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("wheel,part_of,car\nleg,part_of,table\nlid,part_of,pot\n", "add a header row"),
        ("ada\tborn_in\toslo\n", "third column doesn't look like labels"),
        ("a,likes,x\nb,likes,x\nc,likes,y\nd,likes,x\n", "third column doesn't look like labels"),
        ("piece,thing,how\nroof,barn,PartOf\n", "line 1: this may be a header or a pair"),
        ("c1,c2,c3\nroof,barn,part\nlid,pot,part\n", "line 1: this may be a header or a pair"),
        ("head,tail,label\nwheel,car,N/A\n", "holds no seeds"),
        ("wheel,car,part_of\nleg,table\n", "seeds.csv, line 2: expected 3 cells"),
        ("wheel,car\nleg,table\n", "expected rows of 3 cells"),
        ("head,tail,label\nwheel,,part_of\n", "seeds.csv, line 2: expected a head, a tail"),
        ("head,tail,label\n", "holds no seeds"),
        ("", "holds no seeds"),
    ],
)
def test_a_bad_table_is_named(tmp_path, content, message):
    with pytest.raises(RelvalError, match=message):
        read(tmp_path, content)


def test_terms_are_the_same_however_their_accents_are_stored():
    assert term_key("Fac\u0327ade") == term_key("façade") == "façade"
    assert len({term_key(name) for name in ("C", "C++", "C#")}) == 3


def test_in_has_part_kb_the_first_argument_is_the_whole(tmp_path):
    row = json.dumps({"arg1": {"normalized": "plant"}, "arg2": {"normalized": "stem"}}).encode()
    assert read(tmp_path, bz2.compress(row), "kb.jsonl.bz2").parts == {("stem", "plant")}
    with pytest.raises(RelvalError, match="cut-off bzip2"):
        read(tmp_path, bz2.compress(row)[:-9], "kb.jsonl.bz2")


def test_wordnet_as_a_folder_and_as_princetons_archive(wordnet, tmp_path):
    (tmp_path / "seeds").mkdir()
    with tarfile.open(tmp_path / "seeds/WNdb-3.0.tar.gz", "w:gz") as archive:
        archive.add(wordnet, "dict")
    nouns = load_seeds(["wordnet"], tmp_path).wordnet
    assert nouns.synsets == load_seeds([wordnet]).wordnet.synsets
    assert nouns.is_hypernym("artist", "potter", False)
    assert not nouns.is_hypernym("potter", "artist", True)
    assert [nouns.is_part("wall", "barn", inherited) for inherited in (False, True)] == [
        False,
        True,
    ]


def test_a_label_has_one_spelling(wordnet, tmp_path):
    seeds = read(tmp_path, "head,tail,label\nlid,pot,part_of\nleg,table,Part Of\n")
    assert list(seeds.pairs.values()) == [["part_of"]] * 2
    seeds = load_seeds([str(tmp_path / "seeds.csv"), wordnet])
    assert list(seeds.pairs.values()) == [["PartOf"]] * 2


def test_wordnet_as_a_bzip2_archive(wordnet, tmp_path):
    path = tmp_path / "WordNet-3.0.tar.bz2"
    with tarfile.open(path, "w:bz2") as archive:
        archive.add(wordnet, "WordNet-3.0/dict")
    assert load_seeds([str(path)]).wordnet.is_hypernym("artist", "potter", False)
    with pytest.raises(RelvalError, match=r"^[^\n]*cut-off archive[^\n]*$"):
        read(tmp_path, path.read_bytes()[:-40], path.name)


@pytest.mark.parametrize(("ranked", "kept"), [(0, 5), (2, 5), (3, 3), (5, 3)])
def test_only_ranked_senses_are_cut_off_as_rare(tmp_path, ranked, kept):
    kinds = ["room", "roof", "leap", "safe", "tomb"]
    data = [f"{10 + i} 06 n 01 {kind} 0 000 | a" for i, kind in enumerate(kinds)]
    data += [f"{20 + i} 06 n 01 vault 0 001 @ {10 + i} n 0000 | a" for i in range(5)]
    index = [f"{kind} n 1 0 1 0 {10 + i}" for i, kind in enumerate(kinds)]
    index.append(f"vault n 5 1 @ 5 {ranked} 20 21 22 23 24")
    (tmp_path / "data.noun").write_text("\n".join(data))
    (tmp_path / "index.noun").write_text("\n".join(index))
    nouns = load_seeds([str(tmp_path)]).wordnet
    assert [kind for kind in kinds if nouns.is_hypernym(kind, "vault", False)] == kinds[:kept]
    assert nouns.is_under("vault", ["room"]) == (ranked > 0)


def test_word_lists(tmp_path):
    labels = list(load_seeds(["attributes"]).words.values())
    assert [labels.count(label) for label in ("Color", "Shape", "Material")] == [35, 45, 114]
    assert set(load_seeds(["colour, shape"]).words.values()) == {"Color", "Shape"}
    assert read(tmp_path, '{"Style": ["Art-Deco"]}', "w.json").words == {"art deco": "Style"}
    with pytest.raises(RelvalError, match="'teal' is listed for both A and B"):
        read(tmp_path, '{"A": ["teal"], "B": ["Teal"]}', "w.json")
    with pytest.raises(RelvalError, match="no file or folder"):
        load_seeds(["colours.csv"])
