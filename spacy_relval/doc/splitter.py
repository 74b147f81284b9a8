"""The one sentence splitter: sentencex, within each block of the layout."""

import re
from collections.abc import Iterator

import sentencex

from .plain import Plain

_ABBREVIATIONS = frozenset(
    "abbr abs acad acc alg amb app appr approx appx apt art arts assoc atty avg biol bldg ch chap "
    "chem chr chs cir cit clin coll const cont cor def dept deut diam dist div ed eds elev eq eqn "
    "eqs esp est ex excl exh exod fig figs fl fol fri ft govt ht ibid illus incl intl isa lat lem "
    "lev max med mfg min misc mol mon ms mx natl nn nr obj orig par para paras pct pg phys pl "
    "prev proc prop prov pt pte pts pty publ qty ref refs reg resp rm rom rte sch sched sci secs "
    "sect ser soc sp spp sq ssp stat std subd subsp supp suppl tab tbl tel temp thm thu thurs "
    "trans tue tues var ver vol vols vv wk wt yr yrs".split()
)
"""English ones that sentencex lacks. Some are words too, so a capitalised word after one starts
a sentence, except after those in `_TITLES`."""
_TITLES = frozenset(
    "Adm Ald Amb Arch Assoc Atty Benj Bp Capt Cdr Chas Chmn Cllr Cmdt Col Comm Commr Cpt Dep Dir "
    "Dr Edw Engr Exec Ft Gen Geo Gov Govs Jas Jos Lieut Lt Maj Mgr Mr Mrs Ms Mt Mts Mx Natl Ofc "
    "Pres Prof Profs Pt Ref Refs Rep Rev Robt Sec Secy Sen Sgt Spc Spec Sra Srta St Sta Ste Sts "
    "Supp Suppl Thos Treas Ven Wm approx esp excl incl".split()
)
"""sentencex knows some of these, but not after a hyphen or dash, as in "ex-Gov. Hale"."""
_TIME = re.compile(r"\d\s?[ap]\.\s?m\.\s*$", re.IGNORECASE)
_AFTER_A_TIME = frozenset(
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April May "
    "June July August September October November December Jan Feb Aug Sept Oct Nov Dec Eastern "
    "Central Mountain Pacific".split()
)
_CITATIONS = re.compile(r"(?<=\.)(?:,? ?\[\d{1,4}\])+")
"""sentencex ends a sentence after these, even where the stop is an abbreviation's."""
_LAST_WORD = re.compile(r"(?<![\w'’])(\w+)\.\s*$")
_FIRST_WORD = re.compile(r"\W{0,3}(\w*)(\.?)")


def sentence_starts(text: str, lang: str = "en") -> list[int]:
    """The offsets at which the sentences of a text start, in order. The first is 0."""
    plain, starts = Plain(text, lang), set()
    for (start, end), block in plain.blocks.items():
        starts.add(block.opening)
        for place in _splits(plain.text[start:end], lang):
            # Markup that opens a sentence belongs to it.
            after = plain.to_source(start + place - 1, start + place)[1]
            starts.add(after)
    return [0, *sorted(starts)[1:]]


def _splits(block: str, lang: str) -> Iterator[int]:
    """sentencex's boundaries, less those at an abbreviation that it doesn't know."""
    opening, block = 0, _CITATIONS.sub(lambda found: " " * len(found[0]), block)
    for found in sentencex.get_sentence_boundaries(lang, block)[1:]:
        place = found["end_index"] - len(found["text"].lstrip())
        before, after = block[opening:place], block[place : place + 40]
        if after and not _goes_on(before, after):
            yield place
            opening = place


def _goes_on(before: str, after: str) -> bool:
    last, first = _LAST_WORD.search(before[-30:]), _FIRST_WORD.match(after)
    assert first is not None
    is_one_word = before.endswith(".") and after[:2].isalpha() and after[:2].isupper()  # "ASP.NET"
    if is_one_word or after[0] in ",;:":
        return True
    # Text that is all in lower case has sentences too.
    if first[1].islower() and not before.islower():
        return True
    if _TIME.search(before[-30:]) and (_is_code(first[1]) or first[1] in _AFTER_A_TIME):
        return True
    if last is None:
        return False
    if last[1] in _TITLES or (len(last[1]) == len(first[1]) == 1 and first[2]):  # "non-U.S."
        return True
    is_series = last[1].istitle() and bool(first[2])  # "Pty. Ltd.", "Biol. Chem."
    may_go_on = is_series or not after[0].isupper() or _is_code(first[1])
    return may_go_on and last[1].lower() in _ABBREVIATIONS


def _is_code(word: str) -> bool:
    """As in "Figs. S2" and "Vol. IV"."""
    return any(map(str.isdigit, word)) or (len(word) > 1 and word.isupper())
