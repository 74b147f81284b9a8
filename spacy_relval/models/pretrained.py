"""Hugging Face models, from the hub or a folder, and as plain files that load offline."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from ..errors import RelvalError
from .wordpieces import Wordpieces

Files = dict[str, bytes]
LONGEST_INPUT = 512
_CODE_KEYS = ("auto_map", "_implementation", "quantization_config", "_name_or_path")


def _one_thread() -> None:
    torch.set_num_threads(1)


# A forked child hangs in the thread pool that its parent started (`nlp.pipe(n_process=2)`).
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_one_thread)


@contextmanager
def loading(name: str) -> Iterator[Any]:
    """Yield the transformers module, silenced, and turn a failure to load `name` into one line."""
    import transformers

    log = transformers.utils.logging
    verbosity = log.get_verbosity()
    log.set_verbosity_error()
    try:
        yield transformers
    except RelvalError:
        raise
    except (OSError, ValueError) as error:
        cause = " ".join(str(error).split()[:40])
        action = "load the model in" if Path(name).is_dir() else "download the model"
        raise RelvalError(
            f"Can't {action} {name!r}. Check the name and the connection; "
            f"a local folder with a Hugging Face model will do too. ({cause})"
        ) from None
    finally:
        log.set_verbosity(verbosity)


def download(name: str, kind: str = "AutoModel") -> tuple[Any, Wordpieces]:
    """Load a model and its tokenizer. `kind` names the transformers class."""
    with loading(name) as transformers:
        model = getattr(transformers, kind).from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False
        )
    return model, Wordpieces(download_tokenizer(name).backend_tokenizer.to_str())


def download_tokenizer(name: str) -> Any:
    with loading(name) as transformers:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise RelvalError(f"{name!r} has no fast tokenizer, which character offsets need")
    return tokenizer


def to_files(config: Any, wordpieces: Wordpieces, weights: torch.nn.Module) -> Files:
    """`weights` is the model that `config` describes, or a module around it."""
    settings = {k: v for k, v in config.to_dict().items() if k != "_name_or_path"}
    state = {k: v.detach().cpu().contiguous().clone() for k, v in weights.state_dict().items()}
    return {
        "config.json": json.dumps(settings, indent=1).encode(),
        "tokenizer.json": wordpieces.definition.encode(),
        "model.safetensors": safetensors.torch.save(state),
    }


def from_files(files: Mapping[str, bytes]) -> tuple[Any, Wordpieces]:
    """The saved config and tokenizer."""
    import transformers

    # These keys can name code, on the hub or beside the model, for transformers to run.
    saved = json.loads(files["config.json"])
    settings = {k: v for k, v in saved.items() if not any(part in k for part in _CODE_KEYS)}
    config = transformers.AutoConfig.for_model(**settings)
    return config, Wordpieces(files["tokenizer.json"].decode())


def blank_model(config: Any, kind: str = "AutoModel") -> Any:
    """It awaits `load_weights`."""
    import transformers

    return getattr(transformers, kind).from_config(
        config, dtype=torch.float32, trust_remote_code=False
    )


def load_weights(module: torch.nn.Module, files: Mapping[str, bytes]) -> None:
    module.load_state_dict(safetensors.torch.load(files["model.safetensors"]))


def input_limit(config: Any) -> int:
    """The most wordpieces in one pass. RoBERTa's positions start at 2."""
    positions = getattr(config, "max_position_embeddings", None) or LONGEST_INPUT
    return min(positions - 2, LONGEST_INPUT)


def has_segments(config: Any) -> bool:
    return getattr(config, "type_vocab_size", 0) > 1


def set_dropout(network: torch.nn.Module, rate: float) -> None:
    """Attention weights get none: on a CPU it would switch off the fused attention kernel."""
    for name, module in network.named_modules():
        if isinstance(module, torch.nn.Dropout):
            attention = name.endswith(("self.dropout", "attention.dropout", "attn.dropout"))
            module.p = 0.0 if attention else rate
