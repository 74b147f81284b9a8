"""A Thinc optimizer's steps and averages, on torch weights."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from thinc.api import Optimizer, torch2xp, xp2torch
from thinc.backends import get_array_ops
from torch import nn

from ..errors import RelvalError

NEW_WEIGHTS_RATE = 5.0
"""Heads and marker vectors start from nothing, so they learn this much faster than the encoder."""


def rate_groups(network: nn.Module, pretrained: nn.Module) -> list[dict[str, Any]]:
    """Groups for a torch optimizer. `scale` is what their learning rate is to be multiplied by."""
    old = set(pretrained.parameters())
    weights = [p for p in network.parameters() if p.requires_grad]
    return [
        {"params": [p for p in weights if p in old], "scale": 1.0},
        {"params": [p for p in weights if p not in old], "scale": NEW_WEIGHTS_RATE},
    ]


class Updates:
    """What `sgd` does to a network. Thinc knows its weights by `owner` and their names."""

    def __init__(self, network: nn.Module, pretrained: nn.Module, owner: int) -> None:
        self.network, self.groups = network, rate_groups(network, pretrained)
        self.keys = {weights: (owner, name) for name, weights in network.named_parameters()}
        self._fused = torch.optim.AdamW(self.groups, fused=True)

    def step(self, sgd: Optimizer, learn_rate: float) -> None:
        if not isinstance(sgd, Optimizer) or not (sgd.b1 or sgd.use_radam or not sgd.b2):
            raise RelvalError("The optimizer must be Thinc's SGD, RAdam, or Adam with beta1 over 0")
        is_adam = type(sgd) is Optimizer and sgd.b2 and not sgd.use_radam
        if is_adam and (sgd.L2_is_weight_decay or not sgd.L2):
            self._fused_step(sgd, learn_rate)
        else:
            self._thinc_step(sgd, learn_rate)
        self.network.zero_grad()

    def _fused_step(self, sgd: Optimizer, learn_rate: float) -> None:
        """torch's AdamW is several times faster than Thinc's. It clips all gradients as one."""
        for group in self._fused.param_groups:
            rate = learn_rate * group["scale"]
            group.update(lr=rate, betas=(sgd.b1, sgd.b2), eps=sgd.eps, weight_decay=sgd.L2)
        if sgd.grad_clip:
            nn.utils.clip_grad_norm_(self.network.parameters(), sgd.grad_clip)
        self._fused.step()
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
        for group in self.groups:
            for weights in group["params"]:
                if weights.grad is not None:
                    yield self.keys[weights], weights, group["scale"]


@contextmanager
def using_params(network: nn.Module, owner: int, params: Mapping[Any, Any]) -> Iterator[None]:
    """Give the network for a while its weights among `params`, an optimizer's averages."""
    chosen = [(w, params[owner, n]) for n, w in network.named_parameters() if (owner, n) in params]
    kept = [weights.data for weights, _ in chosen]
    try:
        for weights, values in chosen:
            weights.data = xp2torch(values, device=weights.device)
        yield
    finally:
        for (weights, _), data in zip(chosen, kept, strict=True):
            weights.data = data
