"""Which noun a listed word describes, by the parse and by the kind of thing that the noun names."""

from spacy.tokens import Span, Token

from ...pipeline.noun_mentions import THING
from ..seeds import wordnet as wn
from ..seeds.load import COLOR, MATERIAL, SHAPE
from .clauses import children, determiner, first_conjunct, is_denied, subjects, with_conjuncts

MODIFIERS = ("amod", "compound")
_MAKING = frozenset(
    "make build construct carve cast craft form fashion weave forge mould mold sculpt model "
    "fabricate compose execute rebuild hew cut clad face line pave cover sheathe sheath panel "
    "upholster finish frame roof wrap coat inlay veneer encase".split()
)
_PAINTING = frozenset("paint colour color dye stain tint finish upholster lacquer glaze".split())
_LINKING = frozenset("be become remain turn".split())
_THINGS = {wn.ARTIFACT, wn.BODY, wn.OBJECT, wn.PLANT, wn.ANIMAL, wn.FOOD, wn.SUBSTANCE}
_SOURCES = ("excavation", "workplace", "building complex", "mercantile establishment", "tract")
"""A copper mine or a paper mill is not made of what it yields."""
_ABOUT = frozenset(
    "art working works production product manufacture quality use trade market supply ore deposit"
    " field type variety kind colour color process technique cargo load imitation".split()
)
_UNITS = frozenset("foot feet inch yard mile metre meter kilometre kilometer km cm mm root".split())
_FIGURES = frozenset(
    "line form shape outline plan design pattern motif stripe spot patch marking shade tone "
    "background layout section profile silhouette space area".split()
)
"""What WordNet takes for abstract, but has a colour or a shape."""


def described(word: Span, label: str) -> list[Token]:
    """The nouns of which the sentence says that they have this attribute."""
    token = word.root
    while token.dep_ == "conj" and token.head.pos_ != "VERB" and not children(token, "det"):
        token = token.head
    head, dep = token.head, token.dep_
    if is_denied(token, word.root) or token.tag_ in ("VBD", "VBZ", "VBP", "VB"):
        return []
    if dep in (*MODIFIERS, "nmod") and head.i > token.i:
        if label == SHAPE and word.start > 1 and word.doc[word.start - 1].text == "-":
            return []  # a seven-pointed star, a year-round trail
        return [] if is_denied(head) else [head]
    if dep in ("acomp", "attr") and head.lemma_ in _LINKING and not determiner(token):
        return [] if is_denied(head) else subjects(head)
    if dep == "oprd" and head.lemma_ in _PAINTING:
        return _patients(head)
    if dep != "pobj" or determiner(token) or determiner(word.root):
        return []
    preposition, governor = first_conjunct(head).lower_, first_conjunct(head).head
    if governor.lower_ == "out":
        governor = governor.head
    if label == COLOR and preposition == "in" and governor.lemma_ in _PAINTING:
        return _patients(governor)
    if label != MATERIAL:
        return []
    if governor.lemma_ in _MAKING and governor.pos_ != "NOUN":
        return _patients(governor) if preposition in ("of", "from", "in", "with") else []
    if governor.lemma_ == "be" and preposition in ("of", "in"):
        return [] if is_denied(governor) else subjects(governor)
    return [governor] if governor.pos_ == "NOUN" and preposition in ("of", "in") else []


def may_describe(word: Span, noun: Span) -> bool:
    """Whether the wording leaves it open, however the parser read it."""
    doc = word.doc
    if noun.start >= word.end:
        between = doc[word.end : noun.start]
        return all(map(_is_modifying, between)) and not _starts_anew(between, noun)
    between = doc[noun.end : word.start]
    says = any(t.lemma_ in _MAKING | _PAINTING | _LINKING and t.pos_ != "NOUN" for t in between)
    is_last = word.end == len(doc) or doc[word.end].pos_ not in ("NOUN", "ADJ", "PROPN")
    is_plain = not any(t.pos_ == "NOUN" or t.dep_ == "neg" for t in between)
    return says and is_last and is_plain and not determiner(word.root)


def _is_modifying(token: Token) -> bool:
    words = ("ADJ", "NOUN", "PROPN", "CCONJ", "ADV")
    return token.pos_ in words or token.tag_ in ("VBN", "VBG") or token.text in ("-", ",")


def _starts_anew(between: Span, noun: Span) -> bool:
    """As in "marble floors and wide beds": a noun, and then a further item of a list."""
    breaks = [t.i for t in between if t.pos_ == "CCONJ" or t.text == ","]
    return bool(breaks) and (
        breaks[-1] == noun.start - 1
        or any(t.ent_type_ == THING for t in between if t.i < breaks[-1])
    )


def fits(wordnet: wn.WordNet, label: str, key: str, is_modifier: bool) -> bool | None:
    """Whether a noun names something that can have this attribute; None if it may or may not."""
    files = wordnet.files(key)
    if label not in (COLOR, SHAPE, MATERIAL):
        return True
    if key in _UNITS:
        return None if label == MATERIAL else False
    if not files:
        return None
    if wordnet.is_mainly(key, (wn.PERSON, wn.TIME)):
        return None if wn.ARTIFACT in wordnet.files(key, 2) else False
    may_be_made = wn.ARTIFACT in wordnet.files(key, wn.SENSES)
    if label == MATERIAL:
        if key in _ABOUT or wordnet.is_under(key, _SOURCES):
            return False
        if wordnet.is_mainly(key, [wn.ARTIFACT]) or (is_modifier and may_be_made):
            return True
        if wordnet.is_mainly(key, (wn.PLANT, wn.SUBSTANCE)):
            return False
        return None if {wn.ARTIFACT, wn.SHAPE, wn.BODY, wn.OBJECT}.intersection(files) else False
    seen = _THINGS | {wn.SHAPE, wn.PHENOMENON if label == COLOR else wn.LOCATION}
    if wordnet.is_mainly(key, seen) or may_be_made or key in _FIGURES:
        return True
    return False if seen.isdisjoint(files) else None


def _patients(verb: Token) -> list[Token]:
    if is_denied(verb):
        return []
    objects = [each for token in children(verb, "dobj") for each in with_conjuncts(token)]
    return objects or (subjects(verb) if verb.tag_ == "VBN" else [])
