import pytest

from spacy_relval import RelvalError
from spacy_relval.schema.labels import LabelSpec, load_schema


@pytest.mark.parametrize(
    ("label", "sentence"),
    [
        ("org:founded_by", "A was founded by B."),
        ("worksFor", "A works for B."),
        ("Work_For", "A works for B."),
        ("Cause-Effect", "A is the cause and B is the effect."),
        ("per:date_of_birth", "B is the date of birth of A."),
        ("/people/person/nationality", "B is the nationality of A."),
        ("born_in", "A was born in B."),
        ("OrgBased_In", "A is based in B."),
        ("made_of", "A is made of B."),
        ("PartOf", "A is part of B."),
        ("parent_of", "A is a parent of B."),
        ("ACQUIRED", "A acquired B."),
        ("causes", "A causes B."),
        ("hasPart", "B is a part of A."),
        ("is_a", "A is a B."),
    ],
)
def test_a_name_becomes_a_sentence(label, sentence):
    assert LabelSpec(label).sentences("A", "B") == [sentence]


def test_braces_in_a_mention_stay_text():
    spec = LabelSpec("x", ("{head} pays ${tail} {0}",))
    assert spec.sentences("{tail}", r"\1") == [r"{tail} pays $\1 {0}"]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"label": "a", "template": "{head} only"}], r"\(a\).*lacks {tail}"),
        ([{"label": "a"}, {"label": "a"}], "record 2: the label 'a' is repeated"),
        ([{"label": "a", "templates": []}], "unknown key 'templates'"),
        ([{"label": "a", "symmetric": "often"}], "symmetric must be"),
        ({"label": "a"}, "expected a list"),
    ],
)
def test_refused_by_name(records, message):
    with pytest.raises(RelvalError, match=message):
        load_schema(records)


def test_yaml_as_windows_saves_it(tmp_path):
    path = tmp_path / "schema.YAML"
    path.write_bytes("\ufeff- label: né\r\n  head_types: PER\r\n  symmetric: Yes".encode())
    expected = {"label": "né", "head_types": ["PER"], "symmetric": True}
    assert load_schema(path).to_json() == [expected]


def test_placeholders_in_any_letter_case():
    schema = load_schema([{"label": "owns", "template": "{Head} owns { TAIL }."}])
    assert schema["owns"].sentences("A", "B") == ["A owns B."]


@pytest.mark.parametrize("name", ["schema.json", "schema.yaml"])
def test_a_key_that_is_given_twice_is_refused(tmp_path, name):
    (tmp_path / name).write_text('[{"label": "owns", "head_types": "A", "head_types": "B"}]')
    with pytest.raises(RelvalError, match=f"{name}: .*key .head_types."):
        load_schema(tmp_path / name)
