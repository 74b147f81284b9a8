"""A pipeline at work on a shard of texts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..corpus.docs import make_doc, span_of
from ..corpus.raw_text.files import Text
from ..corpus.raw_text.limits import check_size
from ..corpus.record import Mention
from ..doc.plain import Plain
from ..doc.sentences import add_sentences, set_sentence_starts, tokens_at
from ..doc.splitter import sentence_starts
from ..doc.triplets import span_json
from ..errors import BadDocumentError, RelvalError
from ..pipeline.base import RelationPipe
from ..pipeline.candidates.mentions import Finders, find_mentions, is_custom, mention_getter
from ..pipeline.classifier.component import RelationClassifier
from ..pipeline.ner import Twin
from ..pipeline.pipes import pipes_of, validates
from ..pipeline.validator.component import RelationValidator
from .summary import FITTING, GIVEN, UNUSED, Summary

_GIVEN = "relval_given_mentions"


@dataclass
class _GivenFirst:
    """The mentions that came with a text, nested ones too, before any that a component finds."""

    otherwise: Callable[[Doc], Iterable[Span]]

    def __call__(self, doc: Doc) -> Iterable[Span]:
        return doc.spans[_GIVEN] if _GIVEN in doc.spans else self.otherwise(doc)


class Extractor:
    """Takes over `nlp`, whose components it points at the mentions given with each text. What
    comes before the relation components reads the plain text, whatever finder that is."""

    def __init__(self, nlp: Language, keep_rejected: bool = False) -> None:
        pipes: list[Any] = pipes_of(nlp, RelationPipe)
        validators = pipes_of(nlp, RelationValidator)
        if not pipes_of(nlp, RelationClassifier) and not any(
            v.settings.propose for v in validators
        ):
            if not validators:
                raise RelvalError(
                    "This pipeline has no relation component: use a trained one, or give --schema"
                )
            validators[0].configure(propose=True)
        self.nlp, self.pipes = nlp, pipes
        self.mention_source = pipes[0].settings.mentions
        self.finders = Finders(nlp, self.mention_source)
        self.has_types_to_check = self.finders.gives_no_others
        first = nlp.pipe_names.index(pipes[0].name)
        self.before, self.after = nlp.pipe_names[:first], nlp.pipe_names[first:]
        # A user's component may need what the earlier ones set on the tokens.
        self.reads_twins = not any(is_custom(nlp.get_pipe(name)) for name in self.after)
        self.has_splitter = any(
            "token.is_sent_start" in nlp.get_pipe_meta(name).assigns
            for name, pipe in nlp.pipeline
            if pipe is not add_sentences
        )
        self.extension = (
            "validated_triplets" if validates(nlp) and not keep_rejected else "triplets"
        )
        for pipe in pipes:
            getter = _GivenFirst(mention_getter(pipe.settings.mentions))
            pipe.settings = replace(pipe.settings, mentions=getter)

    def check(self, text: Text) -> None:
        if text.mentions is not None:
            return
        if not self.finders.may_find:
            raise RelvalError(
                f"{text.where}: this pipeline can't find mentions, and the input gives none. "
                'Use JSONL with "mentions", or a pipeline with an ner'
            )
        if self.has_types_to_check:
            for pipe in self.pipes:
                pipe.types.check(self.finders.types)
        self.has_types_to_check = False

    def __call__(self, shard: list[dict[str, Any]]) -> dict[str, Any]:
        texts, failures, summary = [], [], Summary()
        for item in shard:
            given = item["mentions"] and [Mention(**mention) for mention in item["mentions"]]
            text = Text(**{**item, "mentions": given})
            self.check(text)
            try:
                check_size(self.nlp, text.text, f"{text.where}: document {text.id!r}")
                texts.append(text)
            except BadDocumentError as error:
                failures.append(str(error))
        rows = [self._row(text, doc, summary) for text, doc in self._isolating(texts, failures)]
        return {"rows": rows, "failures": failures, "summary": vars(summary)}

    def _isolating(self, texts: Sequence[Text], failures: list[str]) -> list[tuple[Text, Doc]]:
        """If a component fails on the batch, try each text alone, so that the others get done."""
        try:
            return list(zip(texts, self._batch(texts), strict=True))
        except Exception as error:
            if isinstance(error, RelvalError) and not isinstance(error, BadDocumentError):
                raise
            kind = "" if isinstance(error, RelvalError) else f"{type(error).__name__}: "
            cause = kind + " ".join(str(error).split())
        if len(texts) == 1:
            failures.append(f"{texts[0].where}: document {texts[0].id!r}: {cause}")
            return []
        return [done for text in texts for done in self._isolating([text], failures)]

    def _batch(self, texts: Sequence[Text]) -> list[Doc]:
        twins = list(map(self._twin, texts))
        docs = [
            twin.doc if twin else self._doc(text.text, text.mentions)
            for text, twin in zip(texts, twins, strict=True)
        ]
        for given in (True, False):
            members = [i for i, text in enumerate(texts) if (text.mentions is not None) == given]
            left_out = self.after + self.finders.names * given
            done = self.nlp.pipe([docs[i] for i in members], disable=left_out)
            for i, doc in zip(members, done, strict=True):
                twin = twins[i]
                docs[i] = self._carried_over(texts[i].text, twin, doc) if twin else doc
        return list(self.nlp.pipe(docs, disable=self.before))

    def _twin(self, text: Text) -> Twin | None:
        if text.mentions is not None or not self.reads_twins:
            return None
        lang = self.nlp.lang or "xx"
        if (plain := Plain(text.text, lang)).text == text.text:
            return None
        twin = Twin(plain, self.nlp.tokenizer)
        if self.has_splitter:
            twin.set_sentence_starts((block.start for block in plain.blocks.values()), others=0)
        else:
            twin.set_sentence_starts(sentence_starts(text.text, lang))
        return twin

    def _carried_over(self, text: str, twin: Twin, read: Doc) -> Doc:
        """A Doc of the user's text, with what was found in its twin."""

        def place(span: Span) -> Mention:
            return Mention(*twin.source_offsets(span), span.label_)

        found = [m for m in map(place, find_mentions(read, self.mention_source)) if m.start < m.end]
        ends = [(place(t.head), place(t.tail)) for t in read._.triplets]
        doc = self._doc(text, found, [mention for pair in ends for mention in pair])
        doc._.triplets = [
            replace(t, head=span_of(doc, head), tail=span_of(doc, tail), evidence=None)
            for t, (head, tail) in zip(read._.triplets, ends, strict=True)
        ]
        if self.has_splitter and len(read):
            closings = [twin.source_offsets(sentence)[1] for sentence in read.sents][:-1]
            starts = (i + (i < len(doc) and doc[i].is_space) for i in tokens_at(doc, closings))
            set_sentence_starts(doc, [0, *starts])
        return doc

    def _doc(self, text: str, mentions: list[Mention] | None, cuts: Sequence[Mention] = ()) -> Doc:
        doc = make_doc(self.nlp, text, [*(mentions or ()), *cuts])
        if mentions is not None:
            doc.spans[_GIVEN] = spans = [span_of(doc, mention) for mention in mentions]
            doc.set_ents(filter_spans(spans))
        return doc

    def _row(self, text: Text, doc: Doc, summary: Summary) -> dict[str, Any]:
        mentions = find_mentions(doc, _GIVEN if _GIVEN in doc.spans else self.mention_source)
        types = [mention.label_ for mention in mentions]
        summary.add_document(map(vars, dict.fromkeys(doc._.triplets)))
        known = self.pipes[0].types
        summary.counts[UNUSED].update(name for name in types if not known.takes(name))
        if text.mentions and len(types) > 1:
            summary.counts[GIVEN].update(types)
            summary.counts[FITTING].update(types * known.has_label_for(set(types)))
        return {
            "id": text.id,
            "text": text.text,
            "mentions": [span_json(mention) for mention in mentions],
            "triplets": [triplet.to_json() for triplet in doc._.get(self.extension)],
            **({} if text.meta is None else {"meta": text.meta}),
        }
