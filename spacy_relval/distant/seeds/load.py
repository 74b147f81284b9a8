"""Seeds: the pairs and words that label a text, from the user's files, hasPartKB and WordNet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...corpus.parsing import fields
from ...corpus.parsing.pairs import read_pairs
from ...corpus.tidy import means_no_relation
from ...errors import RelvalError
from ...files import listed, read_json
from ...pipeline.noun_mentions import term_key
from ...schema.names import fold
from ...sharding.shards import digest
from .wordnet import WordNet, is_wordnet, read_wordnet

PART_OF, HYPERNYMY = "PartOf", "Hypernymy"
COLOR, SHAPE, MATERIAL = "Color", "Shape", "Material"
SHIPPED = {
    "attributes": (COLOR, SHAPE, MATERIAL),
    **dict.fromkeys(("color", "colour"), (COLOR,)),
    "shape": (SHAPE,),
    "material": (MATERIAL,),
}
PART_NOUNS = "parts"
_TEMPLATES = {
    PART_OF: "The {head} is a part of the {tail}.",
    HYPERNYMY: "{tail} is a kind of {head}.",
    COLOR: "The colour of the {head} is {tail}.",
    SHAPE: "The {head} is {tail} in shape.",
    MATERIAL: "The {head} is made of {tail}.",
}
_DOWNLOADS = {
    "wordnet": ("seeds/WNdb-3.0.tar.gz", "/usr/share/wordnet"),
    "haspartkb": ("seeds/hasPartKB.jsonl.bz2",),
}
"""Where the project's assets put them, and where Debian's wordnet-base does."""


@dataclass
class Seeds:
    """Heads, tails and words are `term_key`s."""

    pairs: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """The user's own, with their labels."""
    parts: set[tuple[str, str]] = field(default_factory=set)
    """hasPartKB's, as part and whole."""
    part_nouns: set[str] = field(default_factory=set)
    """Nouns that name a part of whatever thing they are said to belong to."""
    wordnet: WordNet | None = None
    words: dict[str, str] = field(default_factory=dict)
    """Each listed word's label."""
    counts: dict[str, str] = field(default_factory=dict)
    """What each source gave, in words."""
    _labels: dict[str, str] = field(default_factory=dict)

    def label(self, name: str) -> str:
        """Labels that differ only in letter case or separators are one, spelt as it first came."""
        return self._labels.setdefault(fold(name), name)

    def schema(self) -> list[dict[str, str]]:
        return [
            {"label": label, **({"template": _TEMPLATES[label]} if label in _TEMPLATES else {})}
            for label in sorted(self._labels.values())
        ]

    def fingerprint(self) -> str:
        wordnet = (self.wordnet.synsets, self.wordnet.senses) if self.wordnet else None
        lists = [sorted(self.pairs.items()), sorted(self.parts), sorted(self.part_nouns)]
        return digest(lists, self.words, wordnet)


def load_seeds(sources: Sequence[str], assets: Path | None = None) -> Seeds:
    """A source is a file, a folder or a name."""
    seeds, tables = Seeds(), {}
    for source in listed(sources):
        path = _locate(source, assets or Path("assets"))
        if source.lower() in SHIPPED and not path.is_file():
            words = read_json(Path(__file__).with_name("attributes.json"))
            count = _add_words(seeds, {k: words[k] for k in SHIPPED[source.lower()]}, source)
        elif source.lower() == PART_NOUNS and not path.is_file():
            seeds.part_nouns = set(read_json(Path(__file__).with_name("parts.json")))
            seeds.label(PART_OF)
            count = f"{len(seeds.part_nouns)} words"
        elif not path.exists():
            names = ", ".join([*_DOWNLOADS, *SHIPPED, PART_NOUNS])
            raise RelvalError(f"The seeds {source!r} are no file or folder, and none of: {names}")
        elif is_wordnet(path):
            seeds.wordnet = read_wordnet(path)
            seeds.label(PART_OF), seeds.label(HYPERNYMY)
            count = f"{seeds.wordnet.count_pairs():,} pairs, and those that they pass down"
        elif path.is_dir():
            raise RelvalError(f"{path}: this folder has no data.noun; name WordNet's, or a file")
        elif ".jsonl" in map(str.lower, path.suffixes):
            count = _add_has_part(seeds, path)
        elif path.suffix.lower() == ".json":
            count = _add_words(seeds, fields.as_object(read_json(path), source), source)
        else:
            tables[source] = path
            continue
        seeds.counts[source] = count
    # Tables come last, so that `part_of` takes the spelling of WordNet's `PartOf`.
    seeds.counts |= {source: _add_table(seeds, path) for source, path in tables.items()}
    if seeds.part_nouns and not seeds.wordnet:
        raise RelvalError(f"The seeds {PART_NOUNS!r} need WordNet, to tell which nouns are things")
    if not seeds.counts:
        raise RelvalError("Give at least one source of seeds, with --seeds")
    return seeds


def _locate(source: str, assets: Path) -> Path:
    path = Path(source).expanduser()
    if source.lower() not in _DOWNLOADS or path.exists():
        return path
    places = [assets / place for place in _DOWNLOADS[source.lower()]]
    for place in places:
        if place.exists():
            return place
    raise RelvalError(
        f"The seeds {source} are not at {' or '.join(map(str, places))}: "
        "run `python -m spacy project assets`, or give their path"
    )


def _add_words(seeds: Seeds, lists: fields.Row, where: str) -> str:
    before = len(seeds.words)
    for name in lists:
        label = seeds.label(name.strip())
        for entry in filter(term_key, fields.strings(lists, name, where)):
            word = "-" * entry.strip().startswith("-") + term_key(entry)
            if seeds.words.setdefault(word, label) != label:
                raise RelvalError(
                    f"{where}: {word!r} is listed for both {seeds.words[word]} and {label}; "
                    "a word can have one label"
                )
    return f"{len(seeds.words) - before:,} words"


def _add_has_part(seeds: Seeds, path: Path) -> str:
    before = len(seeds.parts)
    for where, row in fields.read_rows(path):
        ends = (fields.required(row, key, where) for key in ("arg1", "arg2"))
        whole, part = (term_key(fields.string(end, "normalized", where)) for end in ends)
        seeds.parts.add((part, whole))
    seeds.label(PART_OF)
    return f"{len(seeds.parts) - before:,} pairs"


def _add_table(seeds: Seeds, path: Path) -> str:
    pairs = denied = 0
    for where, row, fault in read_pairs(path):
        if fault:
            raise fault
        head, tail = term_key(row["head"]), term_key(row["tail"])
        name = fields.as_name(row["label"], "the label", where)
        if not (head and tail and name):
            raise fields.unexpected(where, "a head, a tail and a label", list(row.values()))
        if means_no_relation(name):
            denied += 1
            continue
        pairs += 1
        labels = seeds.pairs.setdefault((head, tail), [])
        if seeds.label(name) not in labels:
            labels.append(seeds.label(name))
    if not pairs:
        raise RelvalError(f"{path} holds no seeds")
    return f"{pairs:,} pairs" + f", less {denied:,} whose label means no relation" * bool(denied)
