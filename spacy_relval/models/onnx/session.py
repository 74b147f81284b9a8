"""Running an exported graph with ONNX Runtime."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from ...errors import RelvalError

GRAPH_FILE = "encoder.onnx"
OUTPUT = "output"
Inputs = Mapping[str, np.ndarray]

# ONNX Runtime reads this once, as it starts, and otherwise sends usage reports to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


@contextmanager
def needs_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise RelvalError(
            f"Optimised pipelines need {error.name}: pip install onnx onnxruntime onnxscript"
        ) from None


class Session:
    """On the CPU, with as many threads as torch has."""

    def __init__(self, graph: bytes) -> None:
        self.graph = graph
        # A forked child can't use its parent's thread pool, nor end it, so both sessions stay.
        self._by_process = {os.getpid(): self._start()}

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Session, (self.graph,)

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> np.ndarray:
        return self.run([OUTPUT], inputs)[0]

    def run(self, outputs: list[str], inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        if os.getpid() not in self._by_process:
            self._by_process[os.getpid()] = self._start()
        session = self._by_process[os.getpid()]
        return session.run(outputs, {x.name: inputs[x.name] for x in session.get_inputs()})

    def _start(self) -> Any:
        with needs_extra():
            import onnxruntime

        onnxruntime.disable_telemetry_events()  # if it started before us, and on Windows
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.log_severity_level = 3
        # Its threads would spin on the cores that torch's heads need next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        return onnxruntime.InferenceSession(self.graph, options, ["CPUExecutionProvider"])
