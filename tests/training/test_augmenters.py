import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_relval.training.augmenters import trim_final_stop


@pytest.mark.parametrize(
    ("place", "learned"),
    [(["Oslo."], "Oslo"), (["Oslo", "."], "Oslo"), (["U.S."], "U.S."), (["Oslo"], "Oslo")],
)
def test_a_final_stop_is_not_part_of_a_mention(place, learned):
    nlp = spacy.blank("en")
    tags = ["B-Peop", "O", "B-Loc", "I-Loc"][: 2 + len(place)]
    gold = Doc(nlp.vocab, ["Ada", "left", *place], ents=tags)
    (example,) = trim_final_stop()(nlp, Example(nlp.make_doc(gold.text), gold))
    assert [ent.text for ent in example.reference.ents] == ["Ada", learned]
    assert example.reference.text == gold.text
