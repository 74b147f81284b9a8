import numpy as np
import pytest
import spacy
import toy

from spacy_relval import RelvalError
from spacy_relval.pipeline.inventory import NO_RELATION
from spacy_relval.pipeline.metrics import reliability
from spacy_relval.pipeline.validator.calibration import Calibration
from spacy_relval.pipeline.validator.trained.negatives import NegativeSampler
from spacy_relval.pipeline.validator.trained.wording import PaperWording, TemplateWording
from spacy_relval_plugin.settings import ValidatorSettings


def overconfident(n, seed):
    """A proposer whose log-odds are three times the true ones, and a signal that is noise."""
    rng = np.random.default_rng(seed)
    odds = rng.normal(0, 2, n)
    truth = (rng.random(n) < 1 / (1 + np.exp(-odds))).tolist()
    return [{"proposer": 3 * z, "labels": rng.normal(0, 3)} for z in odds], truth


def outcomes(calibration, signals, truth):
    return list(zip(map(calibration.validity, signals), truth, strict=True))


@pytest.fixture(scope="module")
def fitted():
    calibration, (signals, truth) = Calibration(), overconfident(3000, 0)
    calibration.fit_weights(signals, truth)
    calibration.fit_threshold(outcomes(calibration, signals, truth), sum(truth), 0.0)
    return calibration


def test_learns_how_far_to_trust_each_signal(fitted):
    assert fitted.weights["labels+proposer"] == pytest.approx([0, 1 / 3, 0], abs=0.08)
    fresh = overconfident(3000, 1)
    assert reliability(outcomes(fitted, *fresh))["error"] < 0.03
    assert reliability(outcomes(Calibration(), *fresh))["error"] > 0.04


def test_a_precision_holds_on_fresh_data(fitted):
    threshold = fitted.threshold_for(0.9)
    kept = [right for v, right in outcomes(fitted, *overconfident(3000, 1)) if v >= threshold]
    assert 0.88 < np.mean(kept) < 0.94


def test_says_when_a_precision_cannot_be_had():
    with pytest.raises(RelvalError, match="needs development data"):
        Calibration().threshold_for(0.9)
    coin = Calibration(outcomes=[(1 - i / 100, i % 2 == 0) for i in range(100)])
    with pytest.raises(RelvalError, match="No threshold gives precision 0.9.*best"):
        coin.threshold_for(0.9)
    with pytest.raises(RelvalError, match="too few"):
        Calibration(outcomes=[(0.9, True)] * 5).threshold_for(0.99)


@pytest.fixture
def owns(pipeline_folder):
    """A validator, and a pair in which the second mention owns the first."""
    nlp = spacy.load(pipeline_folder)
    validator = nlp.get_pipe("relation_validator")
    (doc,) = toy.gold_docs(nlp, 1, seed=3, patterns=toy.PATTERNS[4:5])
    (pair,) = validator.candidates.pairs(doc, doc.ents, typed=False)
    return validator.inventory, pair, validator.inventory.gold(doc)[pair.key]


def test_the_papers_wording(owns):
    inventory, pair, gold = owns
    texts = [PaperWording()(pair, o, inventory).text for o in (gold.argmax(), NO_RELATION)]
    assert texts == [f"{pair.first} {pair.second} {words}" for words in ("owns org", "other")]


def test_reversed_and_confused_negatives_are_drawn_most(owns):
    inventory, pair, gold = owns
    np.random.seed(0)
    sampler = NegativeSampler(inventory, ValidatorSettings())

    def commonest():
        return np.bincount(
            [[*TemplateWording().draw(pair, gold, sampler)][1] for _ in range(200)]
        ).argmax()

    assert inventory.describe(commonest()) == ("org:owns", False)
    for _ in range(50):
        sampler.observe(pair, gold, np.eye(inventory.size)[0])
    assert commonest() == 0
