"""`relation_sentencizer`."""

from spacy.tokens import Doc

from ..doc.sentences import Sentences, set_sentence_starts


class RelationSentencizer:
    """Gives a Doc that has no sentences those of the splitter."""

    def __call__(self, doc: Doc) -> Doc:
        if not doc.has_annotation("SENT_START"):
            set_sentence_starts(doc, Sentences(doc, doc.ents).starts)
        return doc
