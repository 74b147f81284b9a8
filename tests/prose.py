"""Invented prose about things, a tiny parser that reads it, and a tiny WordNet."""

import gzip
import random
import textwrap

import spacy
from spacy.lookups import Lookups
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

WORDS = {
    "whole": "house church palace barn castle cottage temple hotel".split(),
    "part": "wall roof door window floor tower".split(),
    "thing": "chair table vase lamp bench shelf".split(),
    "person": "painter sculptor potter weaver".split(),
    "idea": "price history plan".split(),
    "color": "red blue green white black".split(),
    "material": "oak marble steel glass".split(),
    "shape": "round oval square".split(),
    "verb": "saw liked drew sold bought found".split(),
    "name": "Ada Ben Cleo Dev Eli".split(),
}
# A token is word/tag/dependency/number of its head.
OPENING = "{name}/NNP/nsubj/1 {verb}/VBD/ROOT/1 "
PATTERNS = [
    OPENING + "the/DT/det/3 {part}/NN/dobj/1 of/IN/prep/3 the/DT/det/6 {whole}/NN/pobj/4",
    OPENING + "the/DT/det/3 {idea}/NN/dobj/1 of/IN/prep/3 the/DT/det/6 {whole}/NN/pobj/4",
    OPENING + "the/DT/det/3 {part}/NN/dobj/1 near/IN/prep/3 the/DT/det/6 {whole}/NN/pobj/4",
    OPENING + "the/DT/det/4 {color}/JJ/amod/4 {thing}/NN/dobj/1",
    OPENING + "the/DT/det/4 {shape}/JJ/amod/4 {thing}/NN/dobj/1",
    OPENING + "the/DT/det/4 {material}/NN/compound/4 {thing}/NN/dobj/1 on/IN/prep/4 "
    "the/DT/det/8 {material}/NN/compound/8 {part}/NN/pobj/5",
    OPENING + "artists/NNS/dobj/1 such/JJ/amod/4 as/IN/prep/2 {person}s/NNS/pobj/4",
    OPENING + "artists/NNS/dobj/1 and/CC/cc/2 {person}s/NNS/conj/2",
    OPENING + "coffee/NN/compound/3 {thing}s/NNS/dobj/1 near/IN/prep/3 {name}/NNP/pobj/4",
    "The/DT/det/1 {thing}/NN/nsubj/2 is/VBZ/ROOT/2 {color}/JJ/acomp/2",
    "The/DT/det/1 {thing}/NN/nsubj/2 is/VBZ/ROOT/2 not/RB/neg/2 {color}/JJ/acomp/2",
]
VOCABULARY = " ".join(
    [*(word for words in WORDS.values() for word in words), "artists such as near on not coffee"]
)
_POS = {"NN": "NOUN", "NNS": "NOUN", "NNP": "PROPN", "JJ": "ADJ", "DT": "DET", "IN": "ADP"}
_POS |= {"CC": "CCONJ", "RB": "ADV", ".": "PUNCT", "POS": "PART", "MD": "AUX"}
_LEMMAS = {"is": "be", "are": "be", "has": "have", "made": "make"}


def parsed(vocab, notation):
    words, tags, deps, heads = zip(*(token.split("/") for token in notation.split()), strict=True)
    root = deps.index("ROOT")
    words, tags, deps, heads = [*words, "."], [*tags, "."], [*deps, "punct"], [*heads, root]
    lemmas = [w[:-1] if t == "NNS" else w for w, t in zip(words, tags, strict=True)]
    return Doc(
        vocab,
        words,
        [True] * (len(words) - 2) + [False, False],
        tags=tags,
        pos=[_POS.get(tag, "VERB") for tag in tags],
        lemmas=[_LEMMAS.get(lemma, lemma) for lemma in lemmas],
        deps=deps,
        heads=list(map(int, heads)),
    )


def docs(vocab, n, seed=0, patterns=PATTERNS):
    rng = random.Random(seed)
    for i in range(n):
        tokens = patterns[i % len(patterns)].split()
        draws = ({kind: rng.choice(words) for kind, words in WORDS.items()} for _ in tokens)
        yield parsed(vocab, " ".join(t.format(**d) for t, d in zip(tokens, draws, strict=True)))


def texts(n_documents, seed=0, patterns=PATTERNS):
    """Each has a sentence of each pattern."""
    found = docs(spacy.blank("en").vocab, n_documents * len(patterns), seed, patterns)
    return [" ".join(next(found).text for _ in patterns) for _ in range(n_documents)]


def save_gigaword(root, n_documents, seed=0):
    """The LDC's tree, with two files."""
    stories = texts(n_documents, seed)
    (root / "data/xin_eng").mkdir(parents=True)
    for month in (0, 1):
        sgml = "".join(
            f'<DOC id="XIN_ENG_20010{month + 1}01.{i:04}" type="story" >\n<TEXT>\n<P>\n'
            f"{textwrap.fill(text, 70)}\n</P>\n</TEXT>\n</DOC>\n"
            for i, text in enumerate(stories[month::2])
        )
        (root / f"data/xin_eng/xin_eng_20010{month + 1}.gz").write_bytes(
            gzip.compress(sgml.encode())
        )
    return root


def save_parser(folder):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    tok2vec = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        **{"width": 32, "depth": 2, "embed_size": 500, "window_size": 1, "maxout_pieces": 2},
        **{"subword_features": True, "pretrained_vectors": None},
    }
    nlp.add_pipe("tagger", config={"model": {"tok2vec": tok2vec}})
    nlp.add_pipe("parser", config={"model": {"tok2vec": tok2vec}, "min_action_freq": 1})
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs(nlp.vocab, 440)]
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.005))
    for _ in range(100):
        nlp.update(random.sample(examples, 24), sgd=optimizer)
    ruler = nlp.add_pipe("attribute_ruler")
    for tag in nlp.get_pipe("tagger").labels:
        number = {"NN": "Number=Sing", "NNS": "Number=Plur"}.get(tag, "")
        ruler.add([[{"TAG": tag}]], {"POS": _POS.get(tag, "VERB"), "MORPH": number})
    lookups = Lookups()
    lookups.add_table("lemma_rules", {"noun": [["s", ""]]})
    lookups.add_table("lemma_exc", {"verb": {word: [lemma] for word, lemma in _LEMMAS.items()}})
    lookups.add_table("lemma_index", {"noun": []})
    nlp.add_pipe("lemmatizer", config={"mode": "rule"}).initialize(lookups=lookups)
    nlp.to_disk(folder)
    return str(folder)


def save_wordnet(folder):
    """Each word is a synset: its lexicographer file, hypernym and parts."""
    nouns = {"structure": (6, None, []), "building": (6, "structure", WORDS["part"])}
    nouns |= {"artist": (18, None, []), "mine": (6, "excavation", []), "excavation": (6, None, [])}
    nouns |= {"black_hole": (17, None, []), "hole": (17, None, []), "stone_wall": (6, "wall", [])}
    nouns |= dict.fromkeys(WORDS["whole"], (6, "building", []))
    nouns |= dict.fromkeys([*WORDS["part"], *WORDS["thing"], "coffee_table"], (6, None, []))
    nouns |= dict.fromkeys(WORDS["person"], (18, "artist", []))
    nouns |= dict.fromkeys([*WORDS["idea"], "industry"], (9, None, []))
    place = {word: f"{100 + i:08}" for i, word in enumerate(nouns)}
    data, index = ["  1 A licence stands here.  "], ["  1 A licence stands here.  "]
    for word, (file, above, parts) in nouns.items():
        links = [f"@ {place[above]} n 0000"] if above else []
        links += [f"%p {place[part]} n 0000" for part in parts]
        data.append(f"{place[word]} {file:02} n 01 {word} 0 {len(links):03} {' '.join(links)} | a")
        index.append(f"{word} n 1 1 @ 1 0 {place[word]}  ")
    (folder / "data.noun").write_text("\n".join(data) + "\n")
    (folder / "index.noun").write_text("\n".join(index) + "\n")
    return str(folder)
