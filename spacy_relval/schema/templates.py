"""Putting a triplet into words, also when its label has no template."""

import re

PLACEHOLDERS = ("{head}", "{tail}")

_PREPOSITIONS = {
    *("about", "after", "against", "as", "at", "before", "by", "for", "from", "in", "into"),
    *("near", "of", "on", "over", "than", "through", "to", "under", "with", "within"),
}
_AUXILIARIES = {"is", "are", "was", "were", "has", "have", "had", "can", "may", "does", "did"}
_PARTICIPLES = {
    *("born", "built", "bought", "drawn", "found", "grown", "held", "known", "led", "made"),
    *("run", "shot", "sold", "spoken", "sung", "taught", "won", "written", "wrote", "met", "left"),
}
_BASE_VERBS = {
    *("acquire", "belong", "bind", "cause", "compare", "contain", "create", "depend", "employ"),
    *("include", "inhibit", "interact", "kill", "live", "own", "play", "produce", "study"),
    *("treat", "use", "work"),
}
_PLURAL_NOUNS = {"parents", "siblings", "members", "employees", "subsidiaries", "shareholders"}
_TYPE_PREFIXES = {"org", "per", "loc"}


def fill(template: str, head: str, tail: str) -> str:
    """One pass over the template, so that braces in a mention stay text."""
    words = dict(zip(PLACEHOLDERS, (head, tail), strict=True))
    return re.sub(r"\{(?:head|tail)\}", lambda match: " ".join(words[match[0]].split()), template)


def label_words(label: str) -> list[str]:
    """`org:founded_by` and `worksFor` as lower-case words."""
    name = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", label)
    return re.findall(r"[^\W_]+", name.lower()) or [label]


def template_from_name(label: str) -> str:
    """An English sentence that guesses the grammar of a label's name."""
    words = label_words(re.sub(r"^(?:.*[:#]|/.*/)(?=.)", "", label))
    if len(words) > 2 and words[0] in _TYPE_PREFIXES:
        words = words[1:]
    first, last, phrase = words[0], words[-1], " ".join(words)
    if first in ("has", "have") and len(words) > 1 and not _is_verb_phrase(words[1:]):
        return f"{{tail}} is {_with_article(' '.join(words[1:]))} of {{head}}."
    if first in _AUXILIARIES:
        if first == "is" and last == "of" and len(words) > 2 and words[1] not in ("a", "an", "the"):
            return template_from_name("_".join(words[1:]))
        return f"{{head}} {phrase} {{tail}}."
    if first in _BASE_VERBS and (len(words) == 1 or last in _PREPOSITIONS):
        verb = "studies" if first == "study" else f"{first}s"
        return f"{{head}} {' '.join([verb, *words[1:]])} {{tail}}."
    if last in _PREPOSITIONS:
        if _is_present_tense(first):
            return f"{{head}} {phrase} {{tail}}."
        if _is_past(first) or _is_past(words[-2 % len(words)]):
            copula = "was" if last == "by" or first == "born" else "is"
            active = first in ("died", "worked", "lived", "studied", "played", "graduated")
            return f"{{head}} {phrase if active else f'{copula} {phrase}'} {{tail}}."
        noun = last == "of" and first != "part" and len(words) > 1
        return f"{{head}} is {_with_article(phrase) if noun else phrase} {{tail}}."
    if _is_past(first) or _is_present_tense(first):
        return f"{{head}} {phrase} {{tail}}."
    if len(words) == 2 and re.fullmatch(r"[A-Z][a-z]+-[A-Z][a-z]+", label):
        return f"{{head}} is the {first} and {{tail}} is the {last}."
    return f"{{tail}} is the {phrase} of {{head}}."


def _is_verb_phrase(words: list[str]) -> bool:
    return words[-1] in _PREPOSITIONS or _is_past(words[-1])


def _is_past(word: str) -> bool:
    return word in _PARTICIPLES or (word.endswith("ed") and not word.endswith("eed"))


def _is_present_tense(word: str) -> bool:
    noun = word in _PLURAL_NOUNS or word.endswith(("ss", "us", "is", "ias", "series"))
    return word.endswith("s") and not noun


def _with_article(phrase: str) -> str:
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"
