"""Rewriting an ONNX graph so that it multiplies in 8 bits.

ONNX Runtime's own dynamic quantisation gives a whole batch one scale. A few tokens' outliers then
cost all others their precision, and a score depends on its neighbours. Here each token has a scale.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor

from .rounding import channel_scales, round_weights
from .session import Inputs, Session

_STEPS = 127
_CONTRIB = "com.microsoft"


def quantize(model: onnx.ModelProto, sample: Iterable[Inputs]) -> onnx.ModelProto:
    _Quantizer(model).run(sample)
    return model


class _Quantizer:
    def __init__(self, model: Any) -> None:
        self.model, self.graph = model, model.graph
        self.matrices = {
            tensor.name: tensor
            for tensor in self.graph.initializer
            if len(tensor.dims) == 2 and tensor.data_type == onnx.TensorProto.FLOAT
        }
        self.products: dict[str, list[Any]] = defaultdict(list)
        """The nodes that multiply by weights, under their input: query, key and value share one."""
        for node in self.graph.node:
            if node.op_type == "MatMul" and node.input[1] in self.matrices:
                self.products[node.input[0]].append(node)
        self.nodes: list[Any] = []
        self.n_names = 0

    def run(self, sample: Iterable[Inputs]) -> None:
        moments = self._moments(sample)
        for node in self.graph.node:
            if node.op_type == "MatMul" and node.input[1] in self.matrices:
                if node.input[0] in moments:
                    self._multiply(node.input[0], moments.pop(node.input[0]))
            elif node.op_type == "Gather" and node.input[0] in self.matrices and _on_rows(node):
                self._look_up(*node.input, *node.output)
            else:
                self.nodes.append(type(node).FromString(node.SerializeToString()))
        used = {name for node in self.nodes for name in node.input}
        del self.graph.node[:]
        self.graph.node.extend(self.nodes)
        for i in reversed(range(len(self.graph.initializer))):
            if self.graph.initializer[i].name not in used:
                del self.graph.initializer[i]
        self.model.opset_import.append(onnx.helper.make_opsetid(_CONTRIB, 1))

    def _moments(self, sample: Iterable[Inputs]) -> dict[str, Tensor]:
        """XᵀX of each product's input."""
        names = list(self.products)
        self.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
        session = Session(self.model.SerializeToString())
        del self.graph.output[1:]
        moments: dict[str, Tensor] = {}
        for inputs in sample:
            for name, values in zip(names, session.run(names, inputs), strict=True):
                rows = torch.from_numpy(values).flatten(0, -2)
                moments.setdefault(name, torch.zeros(rows.shape[1], rows.shape[1])).addmm_(
                    rows.T, rows
                )
        return moments

    def _multiply(self, x: str, moments: Tensor) -> None:
        nodes = self.products[x]
        matrices = [torch.tensor(self._array(node.input[1])) for node in nodes]
        joined = torch.cat(matrices, 1)
        if joined.shape[0] <= joined.shape[1]:  # on a wide input it gains less than it costs
            channels = channel_scales(joined, moments)
            joined, moments = joined * channels[:, None], moments / channels.outer(channels)
            x = self._op("Mul", x, self._constant(1 / channels))
        step, zero = self._constant(np.float32(1 / _STEPS)), self._constant(np.uint8(_STEPS + 1))
        peak = self._op("ReduceMax", self._op("Abs", x), self._constant([-1]))
        peak = self._op("Max", peak, self._constant(np.float32(1e-12)))
        tokens = self._op("QuantizeLinear", self._op("Div", x, peak), step, zero)
        widths = [matrix.shape[1] for matrix in matrices]
        parts = (part.split(widths, -1) for part in round_weights(joined, moments))
        for node, weights, scales in zip(nodes, *parts, strict=True):
            inputs = tokens, self._constant(weights), step, self._constant(scales), zero
            product = self._op("MatMulIntegerToFloat", *inputs, domain=_CONTRIB)
            self._op("Mul", product, peak, output=node.output[0])

    def _look_up(self, table: str, ids: str, output: str) -> None:
        matrix = self._array(table)
        scales = np.maximum(np.abs(matrix).max(1, keepdims=True), 1e-12) / _STEPS
        rows = self._op("Gather", self._constant(np.round(matrix / scales).astype(np.int8)), ids)
        rows = self._op("Cast", rows, to=onnx.TensorProto.FLOAT)
        self._op("Mul", rows, self._op("Gather", self._constant(scales), ids), output=output)

    def _array(self, name: str) -> np.ndarray:
        return onnx.numpy_helper.to_array(self.matrices[name])

    def _constant(self, value: Any) -> str:
        array = value.numpy() if isinstance(value, Tensor) else np.asarray(value)
        self.graph.initializer.append(onnx.numpy_helper.from_array(array, name := self._name()))
        return name

    def _op(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or self._name()
        self.nodes.append(onnx.helper.make_node(kind, inputs, [output], **attributes))
        return output

    def _name(self) -> str:
        self.n_names += 1
        return f"int8/{self.n_names}"


def _on_rows(gather: Any) -> bool:
    return all(attribute.i == 0 for attribute in gather.attribute)
