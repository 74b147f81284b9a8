import families
import numpy as np
import pytest
import torch
import toy
import transformers
from thinc.api import SGD, Adam, RAdam

from spacy_relval import RelvalError
from spacy_relval.models.hf.wordpieces import Wordpieces
from spacy_relval.models.marker.blanks import BlanksNetwork
from spacy_relval.models.marker.encoder import MarkedEncoder
from spacy_relval.models.marker.model import marker_of
from spacy_relval.models.marker.network import Architecture, PairNetwork
from spacy_relval.models.optimizer import NEW_WEIGHTS_RATE


def learn(model):
    scores, backprop = model.begin_update(families.ask())
    backprop(scores - np.float32([[1, -1]]))


@pytest.mark.parametrize(
    "make",
    [
        lambda rate: Adam(rate, L2=0.01, grad_clip=0.0, eps=1e-12),
        lambda rate: Adam(rate, L2=0.5, L2_is_weight_decay=False),
        lambda rate: RAdam(rate, L2=0.1),
        lambda rate: SGD(rate, L2=0.1),
    ],
    ids=["AdamW", "Adam", "RAdam", "SGD"],
)
def test_weights_and_their_averages_move_as_thinc_moves_them(encoder, make):
    model = families.marker(encoder)
    network, sgd = marker_of(model).network, make(0.002)
    old = network.encoder.transformer.encoder.layer[0].output.dense.weight
    followed = [
        (weights, weights.detach().numpy().copy(), make(0.002 * scale))
        for weights, scale in ((old, 1), (network.label_head.output[1].bias, NEW_WEIGHTS_RATE))
    ]
    for _ in range(7):
        learn(model)
        for weights, expected, thinc in followed:
            expected[:] = thinc((0, "W"), expected, weights.grad.numpy().copy())[0]
        model.finish_update(sgd)
    assert sgd.learn_rate == 0.002
    with model.use_params(sgd.averages):
        for weights, _, thinc in followed:
            np.testing.assert_allclose(weights.detach(), thinc.averages[0, "W"], atol=2e-5)
    for weights, expected, _ in followed:
        np.testing.assert_allclose(weights.detach(), expected, atol=2e-5)


@pytest.mark.parametrize("sgd", [Adam(beta1=0.0), lambda key, weights, gradient: None])
def test_an_optimizer_that_cannot_be_honoured_is_refused(encoder, sgd):
    with pytest.raises(RelvalError, match="must be Thinc's"):
        families.marker(encoder).finish_update(sgd)


def trainable(shim):
    weights = shim.network.encoder.transformer.named_parameters()
    return {name for name, each in weights if each.requires_grad}


@pytest.mark.parametrize(
    ("kind", "changes"),
    [("bert", {}), ("xlm", {}), ("xlnet", {}), ("albert", {"num_hidden_groups": 2})],
)
def test_just_the_layers_above_the_frozen_ones_learn(tmp_path, kind, changes):
    shim = marker_of(families.marker(families.save(tmp_path, kind, **changes)))
    everything = trainable(shim)
    shim.network.freeze(1, True)
    assert trainable(shim) == {name for name in everything if ".1." in name} != set()
    shim.network.freeze(2, True)
    assert trainable(shim) == set()
    shim.network.freeze(0, False)
    assert trainable(shim) == everything


@pytest.mark.parametrize(
    ("kind", "layers", "message"), [("albert", 1, "one by one"), ("bert", 3, "only 2 layers")]
)
def test_layers_that_cannot_be_frozen_stop_training_but_not_loading(
    tmp_path, kind, layers, message
):
    model = families.marker(name := families.save(tmp_path, kind))
    with pytest.raises(RelvalError, match=message):
        families.marker(name, frozen_layers=layers)
    saved = families.reloaded(model, frozen_layers=layers)
    assert np.array_equal(*(each.predict(families.ask()) for each in (model, saved)))
    with pytest.raises(RelvalError, match=message):
        learn(saved)


def test_networks_grow_on_the_device_of_their_encoder():
    transformer = transformers.AutoModel.from_config(toy.config("bert")).to("meta")
    wordpieces = Wordpieces(toy.tokenizer().backend_tokenizer.to_str())
    old, new = (
        PairNetwork(MarkedEncoder(transformer, wordpieces, n), Architecture(n, n, "pair", "cls"))
        for n in (1, 2)
    )
    new.to("meta").take_weights(old.to("meta"))
    for encoder in (
        MarkedEncoder(transformer, wordpieces, 1),
        BlanksNetwork(transformer, toy.tokenizer()).encoder,
    ):
        assert {weights.device for weights in encoder.parameters()} == {torch.device("meta")}
