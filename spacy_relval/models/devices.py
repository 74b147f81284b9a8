"""How torch uses a device: bfloat16 on a GPU, and one thread in a child process."""

import os
import pickle
from functools import cache
from multiprocessing.context import get_spawning_popen
from typing import Any

import torch


def autocast(device: torch.device, enabled: bool) -> torch.autocast:
    """bfloat16, which has float32's range and so needs no loss scaling, where the card has it."""
    return torch.autocast(device.type, torch.bfloat16, enabled and has_bfloat16(device))


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


@cache
def use_one_thread_after_fork() -> None:
    """A forked child would hang in the thread pool that its parent started."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class CopiedToChildren:
    """Holds weights, and gives a process that is being started a copy. torch would share each
    through a file descriptor, and a fork server takes no more than 256 of those."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        if get_spawning_popen() is None:
            return super().__reduce_ex__(protocol)
        return _in_child, (type(self), pickle.dumps(vars(self)))


def _in_child(kind: type, state: bytes) -> Any:
    torch.set_num_threads(1)  # the children share the cores
    holder: Any = object.__new__(kind)
    vars(holder).update(pickle.loads(state))
    return holder
