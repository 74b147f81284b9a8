"""The rate at which a component's encoder learns."""

from functools import cache

from spacy.language import DEFAULT_CONFIG
from spacy.util import registry
from thinc.api import Optimizer

from ..errors import RelvalError

UNCHOSEN_RATE = 3e-4
"""Where nobody chose an optimizer. The rate of spaCy's own is too high for a transformer."""


def learn_rate(sgd: Optimizer, limit: float | None, name: str) -> float:
    is_unchosen = not sgd.schedules and _values(sgd) == _unchosen_values()
    rate = min(UNCHOSEN_RATE, limit or 1) if is_unchosen else sgd.learn_rate
    if limit is not None and rate > limit:
        raise RelvalError(
            f"The optimizer's rate is {rate:g}, and {name} has a max_learn_rate of {limit:g}: "
            "lower the one, or raise the other or set it to null"
        )
    return rate


def _values(sgd: Optimizer) -> tuple[float, ...]:
    return sgd.learn_rate, sgd.b1, sgd.b2, sgd.eps, sgd.L2, sgd.grad_clip, sgd.use_radam


@cache
def _unchosen_values() -> tuple[float, ...]:
    return _values(registry.resolve({"sgd": DEFAULT_CONFIG["training"]["optimizer"]})["sgd"])
