"""The component factories. Each imports its component when it is called."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline.ner import DEFAULT_NER_MODEL
from thinc.api import Model

from .settings import ClassifierSettings, ValidatorSettings, takes


def _scored(stage: str, prefix: str) -> dict[str, Any]:
    shown = dict.fromkeys([f"{prefix}_{key}" for key in ("p", "r", "macro_f")], 0.0)
    hidden = dict.fromkeys([f"{prefix}_per_type", *(f"{prefix}_e2e_{key}" for key in "prf")])
    return {
        "default_config": {"scorer": {"@scorers": f"spacy_relval.{stage}_scorer.v1"}},
        "default_score_weights": {f"{prefix}_f": 1.0, **shown, **hidden},
    }


_DECIDES = {"assigns": ["doc._.triplets", "doc._.validated_triplets"], **_scored("verdict", "val")}


@Language.factory("relation_classifier", assigns=["doc._.triplets"], **_scored("proposal", "rel"))
@takes(ClassifierSettings)
def make_classifier(nlp: Language, name: str, scorer: Callable | None, **settings: Any) -> Callable:
    from spacy_relval.pipeline.classifier.component import RelationClassifier

    return RelationClassifier(nlp, name, ClassifierSettings(**settings), scorer)


@Language.factory("relation_validator", **_DECIDES)
@takes(ValidatorSettings)
def make_validator(nlp: Language, name: str, scorer: Callable | None, **settings: Any) -> Callable:
    from spacy_relval.pipeline.validator.component import RelationValidator

    return RelationValidator(nlp, name, ValidatorSettings(**settings), scorer)


@Language.factory("relation_voter", **_DECIDES)
def make_voter(
    nlp: Language,
    name: str,
    scorer: Callable | None,
    over: str = "classifiers",
    method: str = "majority",
) -> Callable:
    from spacy_relval.pipeline.voter import RelationVoter

    return RelationVoter(name, over, method, scorer)


@Language.factory("relation_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def make_sentencizer(nlp: Language, name: str) -> Callable:
    from spacy_relval.doc.sentences import add_sentences

    return add_sentences


@Language.factory("relation_mentions", assigns=["doc.ents"], requires=["token.pos"])
def make_mentions(nlp: Language, name: str) -> Callable:
    from spacy_relval.pipeline.noun_mentions import NounMentions

    return NounMentions(name)


@Language.factory(
    "relation_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={"model": DEFAULT_NER_MODEL},
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_ner(nlp: Language, name: str, model: Model) -> Callable:
    from spacy_relval.pipeline.ner import PlainEntityRecognizer

    ner = PlainEntityRecognizer(nlp.vocab, model, name)
    ner.tokenizer = nlp.tokenizer
    return ner
