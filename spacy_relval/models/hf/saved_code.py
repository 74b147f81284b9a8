"""spacy-transformers' layers in other people's components, loaded without the code they name.

They otherwise load as that library has it, since it reads more forms than `ner_encoder` does.
"""

import json
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any, Self

import srsly
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import Model

from ...errors import RelvalError
from .pretrained import without_code


def distrust(layer: Model) -> None:
    """Call it on a transformer layer before its weights are read."""
    shim: Any = layer.layers[0].shims[0]
    if type(shim) is HFShim:
        shim.__class__ = _Shim
        # These load a model that was saved as a folder.
        options = shim._hfmodel._init_tokenizer_config, shim._hfmodel._init_transformer_config
        shim._hfmodel = HFObjects(None, None, None, *map(_distrusting, options))


def _distrusting(options: Mapping[str, Any]) -> dict[str, Any]:
    return without_code(options) | {"trust_remote_code": False}


class _Shim(HFShim):
    def from_bytes(self, bytes_data: bytes) -> Self:
        saved: Any = srsly.msgpack_loads(bytes_data)
        files = saved["tokenizer"]
        for name in files:
            if PureWindowsPath(name).name != name:  # it knows both separators
                raise RelvalError(f"The saved tokenizer would write the file {name!r}")
        files["kwargs"] = _distrusting(files.get("kwargs", {}))
        saved["config"] = without_code(saved["config"])
        if "tokenizer_config.json" in files:
            settings = without_code(json.loads(files["tokenizer_config.json"]))
            files["tokenizer_config.json"] = json.dumps(settings).encode()
        return super().from_bytes(srsly.msgpack_dumps(saved))
