"""A torch module as an ONNX graph that multiplies in 8 bits."""

import logging
import sys
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch

from ...errors import RelvalError, failing_as
from .session import OUTPUT, Inputs, Session, needs_extra

SAMPLE_WORDPIECES = 4000


def export(module: torch.nn.Module, checks: Sequence[Inputs], sample: Iterable[Inputs]) -> bytes:
    """`module` takes the inputs in order. It is traced on the first of `checks`, and since that
    could fix a shape, tested on the others. `sample` has typical inputs, without padding."""
    with needs_extra():
        from .quantizer import quantize

        model = _trace(module.eval(), checks[0])
    session = Session(model.SerializeToString())
    for inputs in checks[1:]:
        with torch.no_grad():
            expected = module(*map(torch.from_numpy, inputs.values())).numpy()
        if not np.allclose(session(inputs), expected, atol=2e-3):
            raise RelvalError("This model can't be exported: its ONNX graph gives other results")
    del session
    return quantize(model, [checks[0], *sample]).SerializeToString()


def _trace(module: torch.nn.Module, example: Inputs) -> Any:
    from onnxscript import optimizer

    for name in ("torch.onnx", "onnxscript"):  # they warn of torchvision, and of folding
        logging.getLogger(name).setLevel(logging.ERROR)
    inputs = tuple(map(torch.tensor, example.values()))
    shapes = torch.export.ShapesCollection()
    for each in inputs:
        shapes[each] = dict.fromkeys(range(2), torch.export.Dim.AUTO)
    with (
        warnings.catch_warnings(action="ignore"),
        torch.no_grad(),
        failing_as("This model can't be exported"),
    ):
        program: Any = torch.onnx.export(
            module,
            inputs,
            input_names=list(example),
            output_names=[OUTPUT],
            dynamic_shapes=shapes.dynamic_shapes(module, inputs),
            opset_version=18,
            optimize=False,
            verbose=False,
        )
    # With no limit on size, the weights' transposes are folded too, as the quantiser needs.
    optimizer.optimize(program.model, input_size_limit=sys.maxsize, output_size_limit=sys.maxsize)
    return program.model_proto
