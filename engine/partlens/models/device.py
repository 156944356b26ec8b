"""Where models run, and in what precision."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch.nn import functional


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. It is then several times quicker, and otherwise far slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


class QuickFloat32(torch.overrides.TorchFunctionMode):
    """Sends linear layers on the CPU through oneDNN, which takes half of MKL's time for a single short text."""

    def __torch_function__(self, function: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_dense = function is functional.linear and args[0].is_cpu and not args[0].is_mkldnn  # the modes may nest
        if is_dense and torch.backends.mkldnn.is_available():
            return function(args[0].to_mkldnn(), *args[1:], **kwargs or {}).to_dense()
        return function(*args, **kwargs or {})


def quickest_precision(device: torch.device) -> AbstractContextManager:
    """For inference in batches: bfloat16 where the hardware has it, and else the quicker float32."""
    return mixed_precision(device) if has_bfloat16(device) else QuickFloat32()
