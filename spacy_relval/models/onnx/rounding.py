"""Rounding a layer's weights to bytes, so that its outputs on typical inputs change least."""

import torch
from torch import Tensor

WEIGHT_STEPS = 64
"""Without VNNI, x86 adds two products of a byte and a weight in 16 bits: 2 * 255 * 64 just fits."""
_DAMPING = 0.05
_TINY = 1e-12


def channel_scales(weights: Tensor, moments: Tensor) -> Tensor:
    """What to divide each input channel by, and multiply its row of weights by, so that the two
    share a loud channel's range (SmoothQuant, Xiao et al. 2023). `moments` is the inputs' XᵀX."""
    loudness = moments.diag() / moments.diag().mean().clamp(min=_TINY)
    size = weights.square().mean(1) / weights.square().mean().clamp(min=_TINY)
    return (loudness.clamp(min=1e-4) / size.clamp(min=1e-4)) ** 0.25


def round_weights(weights: Tensor, moments: Tensor) -> tuple[Tensor, Tensor]:
    """Bytes and each column's scale. Rows are rounded in turn, and later ones make up for the
    errors of earlier ones whose inputs they follow (GPTQ, Frantar et al. 2023)."""
    scales = weights.abs().amax(0).clamp(min=_TINY) / WEIGHT_STEPS
    moments = moments / moments.diag().mean().clamp(min=_TINY) + _DAMPING * torch.eye(len(moments))
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(moments))
    passed_on = torch.linalg.cholesky(inverse)
    steps = weights / scales
    errors = torch.zeros_like(steps)
    for i in range(len(steps)):
        wanted = steps[i] - passed_on[i, :i] @ errors[:i]
        steps[i] = wanted.round().clamp(-WEIGHT_STEPS, WEIGHT_STEPS)
        errors[i] = (wanted - steps[i]) / passed_on[i, i]
    return steps.to(torch.int8), scales
