import prose
import pytest
import spacy
from spacy.training import Example

from spacy_relval import Triplet
from spacy_relval.distant.labelling import set_lexicon
from spacy_relval.distant.rules.matching import Matcher
from spacy_relval.distant.seeds.load import load_seeds
from spacy_relval.gold import judged_pairs
from spacy_relval.pipeline.noun_mentions import NounMentions
from spacy_relval.training.augmenters import deny

NLP = spacy.blank("en")
CHAIR_IS = "The/DT/det/1 chair/NN/nsubj/2 is/VBZ/ROOT/2 "
CASES = {
    "the/DT/det/1 wall/NN/ROOT/1 of/IN/prep/1 the/DT/det/4 house/NN/pobj/2": ["wall PartOf house"],
    "the/DT/det/1 wall/NN/ROOT/1 by/IN/prep/1 the/DT/det/4 building/NN/pobj/2": [],
    "the/DT/det/1 price/NN/ROOT/1 of/IN/prep/1 the/DT/det/4 house/NN/pobj/2": [],
    "Barns/NNS/nsubj/1 has/VBZ/ROOT/1 doors/NNS/dobj/1 and/CC/cc/2 roofs/NNS/conj/2": [
        "doors PartOf Barns",
        "roofs PartOf Barns",
    ],
    "Barns/NNS/nsubj/1 has/VBZ/ROOT/1 no/DT/det/3 doors/NNS/dobj/1": [],
    "artists/NNS/ROOT/0 including/VBG/prep/0 sculptors/NNS/pobj/1": ["artists Hypernymy sculptors"],
    "potters/NNS/ROOT/0 and/CC/cc/0 other/JJ/amod/3 artists/NNS/conj/0": [
        "artists Hypernymy potters"
    ],
    "potters/NNS/ROOT/0 and/CC/cc/0 artists/NNS/conj/0": [],
    "an/DT/det/2 oak/NN/compound/2 table/NN/ROOT/2 on/IN/prep/2 a/DT/det/6 marble/NN/compound/6 "
    "floor/NN/pobj/3": ["table Material oak", "floor Material marble"],
    "a/DT/det/2 stone/NN/compound/2 wall/NN/ROOT/2": ["wall Material stone"],
    "a/DT/det/2 copper/NN/compound/2 mine/NN/ROOT/2": [],
    "the/DT/det/2 steel/NN/compound/2 industry/NN/ROOT/2": [],
    "a/DT/det/2 black/JJ/amod/2 hole/NN/ROOT/2": [],
    "a/DT/det/2 white/JJ/amod/2 painter/NN/ROOT/2": [],
    "a/DT/det/3 Red/JJ/amod/2 Bull/NN/compound/3 chair/NN/ROOT/3": [],
    "Red/JJ/amod/1 chairs/NNS/ROOT/1": ["chairs Color Red"],
    CHAIR_IS + "red/JJ/acomp/2": ["chair Color red"],
    CHAIR_IS + "not/RB/neg/2 red/JJ/acomp/2": [],
    "a/DT/det/1 chair/NN/ROOT/1 made/VBN/acl/1 of/IN/prep/2 cast/NN/compound/5 iron/NN/pobj/3": [
        "chair Material cast iron"
    ],
}


@pytest.fixture(scope="module")
def stated(wordnet):
    seeds, finder = load_seeds([wordnet, "attributes", "parts"]), NounMentions("finder")
    set_lexicon(finder, seeds)

    def run(notation, distance=6):
        doc = finder(prose.parsed(NLP.vocab, notation))
        findings = [f for f in Matcher(seeds, distance)(doc) if f.stated]
        doc._.triplets = [Triplet(doc.ents[f.head], f.label, doc.ents[f.tail]) for f in findings]
        return doc

    return run


@pytest.mark.parametrize(("notation", "expected"), CASES.items())
def test_what_the_wording_states(stated, notation, expected):
    assert [f"{t.head} {t.label} {t.tail}" for t in stated(notation)._.triplets] == expected


def test_the_distance_counts_the_tokens_between(stated):
    assert [len(stated(next(iter(CASES)), n)._.triplets) for n in (1, 2)] == [0, 1]


def test_a_denial_is_a_judged_pair_without_a_triplet(stated):
    gold = stated(CHAIR_IS + "red/JJ/acomp/2")
    kept, denied = (e.reference for e in deny(1.0)(NLP, Example(NLP.make_doc(gold.text), gold)))
    assert kept is gold and not denied._.triplets
    assert denied.text in {f"The chair is {no} red." for no in ("not", "never", "no longer")}
    judged = {tuple(denied.text[start:end] for start, end in pair) for pair in judged_pairs(denied)}
    assert judged == {("chair", "red"), ("red", "chair")}
