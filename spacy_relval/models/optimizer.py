"""A Thinc optimizer's steps and averages, on torch weights."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from spacy.language import DEFAULT_CONFIG
from spacy.util import registry
from thinc.api import Optimizer, torch2xp, xp2torch
from thinc.backends import get_array_ops
from torch import nn

from ..errors import RelvalError

NEW_WEIGHTS_RATE = 5.0
"""Heads and marker vectors start from nothing, so they learn this much faster than the encoder."""
UNCHOSEN_RATE = 3e-4
"""Where nobody chose an optimizer. The rate of spaCy's own is too high for a transformer."""


class FusedAdamW(torch.optim.AdamW):
    """Several times faster on torch weights than Thinc's Adam. It clips all gradients as one."""

    def __init__(self, network: nn.Module, pretrained: nn.Module) -> None:
        old = set(pretrained.parameters())
        weights = [p for p in network.parameters() if p.requires_grad]
        groups = [
            {"params": [p for p in weights if p in old], "scale": 1.0},
            {"params": [p for p in weights if p not in old], "scale": NEW_WEIGHTS_RATE},
        ]
        super().__init__(groups, weight_decay=0.01, fused=True)

    def take_step(self, network: nn.Module, rate: float, clip: float, **settings: Any) -> None:
        for group in self.param_groups:
            group.update(lr=rate * group["scale"], **settings)
        if clip:
            nn.utils.clip_grad_norm_(network.parameters(), clip)
        self.step()


class Updates:
    """What `sgd` does to a network. Thinc knows its weights by `owner` and their names."""

    def __init__(
        self, network: nn.Module, pretrained: nn.Module, owner: int, optimizer_id: int
    ) -> None:
        self.network, self.optimizer_id = network, optimizer_id
        self.keys = {weights: (owner, name) for name, weights in network.named_parameters()}
        self._fused = FusedAdamW(network, pretrained)

    def step(self, sgd: Optimizer, max_learn_rate: float | None) -> None:
        if not isinstance(sgd, Optimizer) or not (sgd.b1 or sgd.use_radam or not sgd.b2):
            raise RelvalError("The optimizer must be Thinc's SGD, RAdam, or Adam with beta1 over 0")
        learn_rate = _learn_rate(sgd, max_learn_rate)
        is_adam = type(sgd) is Optimizer and sgd.b2 and not sgd.use_radam
        if is_adam and (sgd.L2_is_weight_decay or not sgd.L2):
            self._fused_step(sgd, learn_rate)
        else:
            self._thinc_step(sgd, learn_rate)
        self.network.zero_grad()

    def _fused_step(self, sgd: Optimizer, learn_rate: float) -> None:
        settings = {"betas": (sgd.b1, sgd.b2), "eps": sgd.eps, "weight_decay": sgd.L2}
        self._fused.take_step(self.network, learn_rate, sgd.grad_clip, **settings)
        if sgd.averages is not None:
            for key, weights, _ in self._with_gradients():
                array: Any = torch2xp(weights.data)
                ops = get_array_ops(array)
                if key not in sgd.averages:
                    sgd.averages[key] = ops.alloc(array.shape, dtype="float32")
                sgd.nr_update[key] += 1
                ops.update_averages(sgd.averages[key], array, sgd.nr_update[key])

    def _thinc_step(self, sgd: Optimizer, learn_rate: float) -> None:
        own_rate = sgd.learn_rate
        try:
            for key, weights, scale in self._with_gradients():
                sgd.learn_rate = learn_rate * scale  # its RAdam ignores the argument `lr_scale`
                arrays: Any = torch2xp(weights.data), torch2xp(weights.grad)
                weights.data.copy_(xp2torch(sgd(key, *arrays)[0], device=weights.device))
        finally:
            sgd.learn_rate = own_rate

    def _with_gradients(self) -> Iterator[tuple[tuple[int, str], Any, float]]:
        for group in self._fused.param_groups:
            for weights in group["params"]:
                if weights.grad is not None:
                    yield self.keys[weights], weights, group["scale"]


@contextmanager
def using_params(
    network: nn.Module | None, owner: int, params: Mapping[Any, Any]
) -> Iterator[None]:
    """Give the network for a while its weights among `params`, an optimizer's averages."""
    named = () if network is None else network.named_parameters()
    chosen = [(w, params[owner, n]) for n, w in named if (owner, n) in params]
    kept = [weights.data for weights, _ in chosen]
    try:
        for weights, values in chosen:
            weights.data = xp2torch(values, device=weights.device)
        yield
    finally:
        for (weights, _), data in zip(chosen, kept, strict=True):
            weights.data = data


def _learn_rate(sgd: Optimizer, limit: float | None) -> float:
    is_unchosen = not sgd.schedules and _values(sgd) == _unchosen_values()
    rate = min(UNCHOSEN_RATE, limit or 1) if is_unchosen else sgd.learn_rate
    if limit is not None and rate > limit:
        raise RelvalError(
            f"The optimizer's rate is {rate:g}, and the model has a max_learn_rate of {limit:g}: "
            "lower the one, or raise the other or set it to null"
        )
    return rate


def _values(sgd: Optimizer) -> tuple[float, ...]:
    return sgd.learn_rate, sgd.b1, sgd.b2, sgd.eps, sgd.L2, sgd.grad_clip, sgd.use_radam


@cache
def _unchosen_values() -> tuple[float, ...]:
    return _values(registry.resolve({"sgd": DEFAULT_CONFIG["training"]["optimizer"]})["sgd"])
