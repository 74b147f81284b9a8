"""How torch uses a device: bfloat16 on a GPU, and one thread in a forked child."""

import os
from functools import cache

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
