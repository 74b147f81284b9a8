"""Keeping torch alive in `nlp.pipe(n_process=2)`."""

import os
from functools import cache

import torch


@cache
def use_one_thread_after_fork() -> None:
    """A forked child would hang in the thread pool that its parent started."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
