"""Hugging Face models, from the hub or a folder, and as plain files that load offline.

A model is data here: none of the code that it holds or names is run.
"""

import inspect
import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import safetensors.torch
import torch

from ...errors import RelvalError, failing_as
from .wordpieces import Segments, Wordpieces

Files = dict[str, bytes]
LONGEST_INPUT = 512
REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0": "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
}
"""The commits of the models that the defaults and presets name."""
_CODE_KEYS = ("auto_map", "_implementation", "quantization_config", "name_or_path", "remote_code")
"""Settings with these in their keys can name code, on the hub or beside the model, to be run."""
_ONE_AT_A_TIME = threading.RLock()
"""While it builds a model, transformers changes settings of the whole process."""


@contextmanager
def quiet_transformers() -> Iterator[Any]:
    """Yield the transformers module, silenced, to one thread at a time."""
    with _ONE_AT_A_TIME:
        import transformers

        log = transformers.utils.logging
        verbosity = log.get_verbosity()
        log.set_verbosity_error()
        try:
            yield transformers
        finally:
            log.set_verbosity(verbosity)


@contextmanager
def loading(name: str) -> Iterator[Any]:
    """Yield the transformers module, and turn a failure to load `name` into one line."""
    message = (
        f"Can't load the model in {name!r}. Check that its files are all there, and whole."
        if os.path.isdir(name)
        else f"Can't download the model {name!r}. Check the name and the connection; "
        "a local folder with a Hugging Face model will do too."
    )
    with quiet_transformers() as transformers, failing_as(message):
        yield transformers


def locate(name: str) -> tuple[str, str | None]:
    """The folder or repository, and the revision, that `NAME` or `NAME@REVISION` stands for."""
    if os.path.isdir(name):
        return name, None
    source, at, revision = name.partition("@")
    if at and (not revision or os.path.isdir(source)):
        raise RelvalError(f"{name!r} is no folder, nor NAME@REVISION with a name on the hub")
    return source, revision or REVISIONS.get(source)


def download(name: str, kind: str = "AutoModel", **changes: Any) -> tuple[Any, Wordpieces]:
    """Load a whole model and its tokenizer. `kind` names the transformers class, and `changes`
    apply to the model's config."""
    with loading(name) as transformers:
        config, (source, revision) = download_config(name, **changes), locate(name)
        if getattr(config, "quantization_config", None):
            raise RelvalError(f"{name!r} is quantised: name the model that it was made of")
        model, report = getattr(transformers, kind).from_pretrained(
            source,
            config=make_config(config.to_dict()),
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            revision=revision,
            trust_remote_code=False,
            use_kernels=False,  # on a GPU, it would fetch compiled code from the hub and run it
        )
        _check_weights(name, kind, report)
        tokenizer = download_tokenizer(name)
        if tokenizer.vocab_size > len(model.get_input_embeddings().weight):
            raise RelvalError(
                f"{name!r} has the tokenizer of another model, with more wordpieces than its own "
                "weights have: save the right one beside them"
            )
        return model, wordpieces_for(model, tokenizer)


def download_config(name: str, **changes: Any) -> Any:
    with loading(name) as transformers:
        source, options = _origin(name, changes)
        return transformers.AutoConfig.from_pretrained(source, **options)


def download_tokenizer(name: str, **settings: Any) -> Any:
    with loading(name) as transformers:
        source, options = _origin(name, settings)
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise RelvalError(f"{name!r} has no fast tokenizer, which character offsets need")
    # Without its files, a tokenizer is made of its class's special tokens.
    words = tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()
    if not any(word.removeprefix("▁").isalpha() for word in words):
        raise RelvalError(
            f"{name!r} has no tokenizer files, so every word would be unknown: "
            "save the tokenizer beside the model, with tokenizer.save_pretrained"
        )
    return tokenizer


def _origin(name: str, settings: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    source, revision = locate(name)
    return source, {"revision": revision, **without_code(settings), "trust_remote_code": False}


def _check_weights(name: str, kind: str, report: Mapping[str, Any]) -> None:
    """transformers fills in random weights for those that it doesn't find."""
    lacking = sorted({*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])})
    problem = "is incomplete"
    if kind == "AutoModel":  # nothing reads an encoder's pooler
        lacking = [key for key in lacking if not key.startswith("pooler.")]
    else:
        problem = "is not an entailment model, or is incomplete"
    if lacking:
        raise RelvalError(
            f"{name!r} {problem}: {len(lacking)} of its weights are missing or have the wrong "
            f"shape, such as {', '.join(lacking[:2])}. Name another model, or save this one whole"
        )


def wordpieces_for(model: Any, tokenizer: Any) -> Wordpieces:
    """With the tokenizer's segment ids, if it gives any and the model has a place for them."""
    segmented = (
        "token_type_ids" in tokenizer.model_input_names
        and "token_type_ids" in inspect.signature(model.forward).parameters
        and getattr(model.config, "type_vocab_size", None) != 1
    )
    return Wordpieces(tokenizer.backend_tokenizer.to_str(), "tokenizer" if segmented else "none")


def without_code(settings: Any) -> Any:
    """The settings, less those at any depth that can name code."""
    if not isinstance(settings, Mapping):
        return settings
    return {
        key: without_code(value)
        for key, value in settings.items()
        if not any(part in str(key) for part in _CODE_KEYS)
    }


def make_config(settings: Mapping[str, Any]) -> Any:
    with quiet_transformers() as transformers:
        return transformers.AutoConfig.for_model(**without_code(settings) | {"return_dict": True})


def to_files(config: Any, wordpieces: Wordpieces, weights: torch.nn.Module) -> Files:
    """`weights` is the model that `config` describes, or a module around it."""
    state = {k: v.detach().cpu().contiguous().clone() for k, v in weights.state_dict().items()}
    return {
        "config.json": json.dumps(without_code(config.to_dict()), indent=1).encode(),
        "tokenizer.json": wordpieces.definition.encode(),
        "inputs.json": json.dumps({"segments": wordpieces.segments}).encode(),
        "model.safetensors": safetensors.torch.save(state),
    }


def from_files(files: Mapping[str, bytes]) -> tuple[Any, Wordpieces]:
    """The saved config and tokenizer."""
    config = make_config(json.loads(files["config.json"]))
    # Formats 1 and 2 have no inputs.json, and their segment ids follow from the config.
    segments: Segments = "by_text" if getattr(config, "type_vocab_size", 0) > 1 else "none"
    if "inputs.json" in files:
        segments = json.loads(files["inputs.json"])["segments"]
    return config, Wordpieces(files["tokenizer.json"].decode(), segments)


def blank_model(config: Any, kind: str = "AutoModel") -> Any:
    """It awaits `load_weights`."""
    with quiet_transformers() as transformers:
        return getattr(transformers, kind).from_config(
            config, dtype=torch.float32, trust_remote_code=False
        )


def load_weights(module: torch.nn.Module, files: Mapping[str, bytes]) -> None:
    module.load_state_dict(safetensors.torch.load(files["model.safetensors"]))


def input_limit(config: Any) -> int:
    """The most wordpieces in one pass. RoBERTa's positions start at 2; XLNet has -1, no limit."""
    positions = max(getattr(config, "max_position_embeddings", None) or 0, 0) or LONGEST_INPUT
    return min(positions - 2, LONGEST_INPUT)


def sums_up_last(config: Any) -> bool:
    """Whether the vector of the whole input is at its last place, as XLNet's is, not its first."""
    return getattr(config, "summary_type", None) == "last"


def set_dropout(network: torch.nn.Module, rate: float) -> None:
    """Attention weights get none: on a CPU it would switch off the fused attention kernel."""
    for name, module in network.named_modules():
        if isinstance(module, torch.nn.Dropout):
            attention = name.endswith(("self.dropout", "attention.dropout", "attn.dropout"))
            module.p = 0.0 if attention else rate
