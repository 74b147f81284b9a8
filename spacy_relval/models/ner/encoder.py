"""spacy-transformers' layer as `ner` has it: loaded as our own encoders are, and safe in threads.

The layer's own shim hands what was saved to transformers, which runs any code that it names.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import safetensors.torch
import srsly
import torch
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from spacy_transformers.layers.transformer_model import TransformerModel, huggingface_tokenize
from thinc.api import Model, get_torch_default_device
from thinc.types import ArgsKwargs
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from ...errors import RelvalError, reading_saved
from ..devices import CopiedToChildren, use_one_thread_after_fork
from ..hf import pretrained
from ..optimizer import using_params

_TOKENIZER_SETTINGS = (
    *("pad_token", "model_max_length", "model_input_names"),
    *("padding_side", "split_special_tokens"),
)
"""All that the layer needs besides tokenizer.json."""


def take_over(tok2vec: Model) -> None:
    """Give the transformer layers in this model our loading. What they save keeps its form."""
    use_one_thread_after_fork()
    for node in tok2vec.walk():
        if isinstance(node, TransformerModel):
            node.init = _initialize
            node.layers[0].shims[0].__class__ = _Shim


def _initialize(model: Any, X: Any = None, Y: Any = None) -> None:
    if model.attrs["has_transformer"]:
        return
    name = model.attrs["name"]
    transformer, _ = pretrained.download(name, **model._init_transformer_config)
    found = pretrained.download_tokenizer(name, **model._init_tokenizer_config)
    settings = {key: getattr(found, key) for key in _TOKENIZER_SETTINGS}
    if not 0 < found.model_max_length <= getattr(transformer.config, "max_position_embeddings", 0):
        settings["model_max_length"] = pretrained.input_limit(transformer.config)
    with pretrained.loading(name):
        tokenizer = _tokenizer(found.backend_tokenizer.to_str(), settings)
    transformer.to(get_torch_default_device())
    model.attrs["set_transformer"](model, HFObjects(tokenizer, transformer, None))


def _tokenizer(definition: str, settings: Mapping[str, Any]) -> Any:
    known = {key: settings[key] for key in _TOKENIZER_SETTINGS if key in settings}
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(definition), **known)
    # The first call sets up padding and truncation, which mustn't happen under another thread.
    huggingface_tokenize(tokenizer, ["a"])
    return tokenizer


class _Shim(HFShim, CopiedToChildren):
    def predict(self, inputs: ArgsKwargs) -> Any:
        """Thinc's switches dropout back on afterwards, under the threads that are still reading."""
        self._model.eval()
        with torch.no_grad(), torch.autocast("cuda", enabled=self._mixed_precision):
            return self._model(*inputs.args, **inputs.kwargs)

    @contextmanager
    def use_params(self, params: Mapping[Any, Any]) -> Iterator[None]:
        """Thinc's looks for the averages under other keys than those that it gave them."""
        with using_params(self._model, self.id, params):
            yield

    def from_bytes(self, bytes_data: bytes) -> Self:
        with reading_saved("The saved ner"):
            saved: Any = srsly.msgpack_loads(bytes_data)
            if not saved["config"]:
                options = saved["_init_tokenizer_config"], saved["_init_transformer_config"]
                self._hfmodel = HFObjects(None, None, None, *options)
                return self
            files = saved["tokenizer"]
            if "tokenizer.json" not in files:
                raise RelvalError(
                    "The saved ner has no fast tokenizer: train it on another encoder"
                )
            settings = json.loads(files["tokenizer_config.json"])
            tokenizer = _tokenizer(files["tokenizer.json"].decode(), settings)
            transformer = pretrained.blank_model(pretrained.make_config(saved["config"]))
            transformer.load_state_dict(safetensors.torch.load(saved["state"]))
        self._model = transformer.eval().to(get_torch_default_device())
        self._hfmodel = HFObjects(tokenizer, transformer, None)
        return self
