"""An augmenter for `ner`'s training data."""

from collections.abc import Callable, Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry


@registry.augmenters("spacy_relval.trim_final_stop.v1")
def trim_final_stop() -> Callable[[Language, Example], Iterator[Example]]:
    """Leave a text's final full stop out of the mention before it, unless the tokenizer keeps it
    on the word ("U.S."). CoNLL04 often has it inside, which teaches `ner` to find "Oslo."."""

    def augment(nlp: Language, example: Example) -> Iterator[Example]:
        gold = example.reference
        ents = list(gold.ents)
        ends_text = ents and ents[-1].end == len(gold) and ents[-1].text != "."
        if not ends_text or example.predicted[-1].text != ".":
            yield example
            return
        words, spaces = [t.text for t in gold], [bool(t.whitespace_) for t in gold]
        if words[-1] != ".":
            words[-1:], spaces[-1:] = [words[-1][:-1], "."], [False, spaces[-1]]
        trimmed = Doc(gold.vocab, words, spaces)
        trimmed.ents = [Span(trimmed, e.start, min(e.end, len(words) - 1), e.label) for e in ents]
        yield Example(example.predicted, trimmed)

    return augment
