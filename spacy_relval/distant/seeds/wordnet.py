"""WordNet's nouns, from the `index.noun` and `data.noun` of its database (format: wndb(5))."""

import tarfile
import zlib
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...errors import RelvalError
from ...pipeline.noun_mentions import term_key

# The numbers of the lexicographer files, from lexnames(5).
ANIMAL, ARTIFACT, BODY, FOOD, LOCATION, OBJECT, PERSON = 5, 6, 8, 13, 15, 17, 18
PHENOMENON, PLANT, SHAPE, SUBSTANCE, TIME = 19, 20, 25, 27, 28
SENSES = 3
"""How many of a noun's commonest senses count. The rarer ones relate nearly any two nouns."""
_FILES = ("data.noun", "index.noun")
_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2")
_CACHED = 50_000


class Synset(NamedTuple):
    file: int
    words: tuple[str, ...]
    """Less the names."""
    hypernyms: tuple[int, ...]
    parts: tuple[int, ...]


class Senses(NamedTuple):
    """A noun's synsets. Only those that were seen in tagged text are ranked by frequency."""

    ranked: tuple[int, ...] = ()
    unranked: tuple[int, ...] = ()

    def commonest(self, number: int) -> tuple[int, ...]:
        """If too few are ranked, any of the others may be among them."""
        return self.ranked[:number] + self.unranked * (len(self.ranked) < number)


class Noun(NamedTuple):
    """Sets of synsets, for all of a noun's senses."""

    senses: frozenset[int]
    parents: frozenset[int]
    ancestors: frozenset[int]
    parts: frozenset[int]
    inherited_parts: frozenset[int]


class WordNet:
    def __init__(self, synsets: dict[int, Synset], all_senses: dict[str, Senses]) -> None:
        self.synsets, self._all_senses = synsets, all_senses
        self.senses = {key: senses.commonest(SENSES) for key, senses in all_senses.items()}
        self.noun: Callable[[str], Noun] = lru_cache(_CACHED)(self._noun)

    def __reduce__(self) -> tuple[type, tuple]:
        return WordNet, (self.synsets, self._all_senses)

    def files(self, key: str, commonest: int | None = None) -> set[int]:
        """The broad classes of a noun's senses, or of those that may be among its commonest."""
        senses = self._all_senses.get(key, Senses())
        chosen = senses.commonest(commonest) if commonest else (*senses.ranked, *senses.unranked)
        return {self.synsets[sense].file for sense in chosen}

    def is_mainly(self, key: str, files: Iterable[int]) -> bool:
        """Whether a noun's commonest sense, whichever that may be, is of one of these classes."""
        return bool(firsts := self.files(key, 1)) and firsts.issubset(files)

    def is_hypernym(self, general: str, specific: str, inherited: bool) -> bool:
        noun = self.noun(specific)
        return not self.noun(general).senses.isdisjoint(
            noun.ancestors if inherited else noun.parents
        )

    def is_part(self, part: str, whole: str, inherited: bool) -> bool:
        """Inherited, a dome (a roof) is part of a palace (a building)."""
        small, large = self.noun(part), self.noun(whole)
        if inherited:
            return not large.inherited_parts.isdisjoint(small.senses | small.parents)
        return not large.parts.isdisjoint(small.senses)

    def is_under(self, key: str, words: Iterable[str]) -> bool:
        """Whether a noun's commonest sense, whichever that may be, is what one of these words
        names or a kind of it."""
        named = {sense for word in words for sense in self.senses.get(word, ())}
        firsts = self._all_senses.get(key, Senses()).commonest(1)
        return bool(firsts) and all(named & {first, *self._above([first])} for first in firsts)

    def count_pairs(self) -> int:
        """Of words, without those that are inherited."""
        return sum(
            len(synset.words) * len(self.synsets[other].words)
            for synset in self.synsets.values()
            for other in (*synset.hypernyms, *synset.parts)
        )

    def _noun(self, key: str) -> Noun:
        senses = frozenset(self.senses.get(key, ()))
        ancestors = frozenset(self._above(senses))

        def linked(synsets: Iterable[int], kind: str) -> frozenset[int]:
            return frozenset(n for s in synsets for n in getattr(self.synsets[s], kind))

        parents, parts = linked(senses, "hypernyms"), linked(senses, "parts")
        return Noun(senses, parents, ancestors, parts, parts | linked(ancestors, "parts"))

    def _above(self, synsets: Iterable[int]) -> set[int]:
        found: set[int] = set()
        while synsets := {h for s in synsets for h in self.synsets[s].hypernyms} - found:
            found |= set(synsets)
        return found


def is_wordnet(path: Path) -> bool:
    if path.is_dir():
        return any((folder / _FILES[0]).is_file() for folder in (path, path / "dict"))
    return path.name.lower().endswith(_ARCHIVES)


def read_wordnet(path: Path) -> WordNet:
    """From a folder, or from the archive that Princeton distributes."""
    synsets: dict[int, Synset] = {}
    senses: dict[str, Senses] = {}
    texts = _read_files(path)
    for name in _FILES:
        for number, line in enumerate(texts[name].splitlines(), 1):
            if line.startswith("  ") or not (fields := line.partition(" | ")[0].split()):
                continue  # the licence's lines start so
            try:
                if name == "data.noun":
                    synsets[int(fields[0])] = _synset(fields)
                    continue
                key = term_key(fields[0])
                if any(common := _senses(fields, key, synsets)):
                    senses.setdefault(key, common)
            except ValueError, IndexError, KeyError:
                raise RelvalError(
                    f"{path}: {name}, line {number}: not a WordNet entry, or a file is cut off"
                ) from None
    return WordNet(synsets, senses)


def _senses(fields: list[str], key: str, synsets: dict[int, Synset]) -> Senses:
    """Less those in which the word is a name."""
    tagsense_cnt, *offsets = map(int, fields[-int(fields[2]) - 1 :])
    parts = offsets[:tagsense_cnt], offsets[tagsense_cnt:]
    return Senses(*(tuple(o for o in part if key in synsets[o].words) for part in parts))


def _synset(fields: list[str]) -> Synset:
    end = 4 + 2 * int(fields[3], 16)
    pointers = fields[end + 1 : end + 1 + 4 * int(fields[end])]

    def targets(symbol: str) -> tuple[int, ...]:
        return tuple(
            int(to) for s, to in zip(pointers[::4], pointers[1::4], strict=True) if s == symbol
        )

    words = tuple(term_key(word) for word in fields[4:end:2] if word.islower())
    return Synset(int(fields[1]), words, targets("@"), targets("%p"))


def _read_files(path: Path) -> dict[str, str]:
    found = {}
    if path.is_dir():
        files = [folder / name for folder in (path / "dict", path) for name in _FILES]
        found = {file.name: file.read_bytes() for file in files if file.is_file()}
    else:
        try:
            with tarfile.open(path) as archive:
                for member in archive:
                    if Path(member.name).name in _FILES and (stream := archive.extractfile(member)):
                        found[Path(member.name).name] = stream.read()
        except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
            cause = str(error).partition(":\n")[0]
            raise RelvalError(f"{path}: broken or cut-off archive ({cause})") from None
    for name in _FILES:
        if name not in found:
            raise RelvalError(f"{path} lacks WordNet's {name}")
    return {name: content.decode("utf-8", "replace") for name, content in found.items()}
