"""Mixed precision on a GPU."""

import torch


def autocast(device: torch.device, enabled: bool) -> torch.autocast:
    """bfloat16, which has float32's range and so needs no loss scaling, where the card has it."""
    return torch.autocast(device.type, torch.bfloat16, enabled and has_bfloat16(device))


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
