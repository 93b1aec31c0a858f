"""Swaps that make a model train faster, and leave what it computes as it was."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class _QuickDropout(nn.Dropout):
    """Dropout that cuts each 64-bit random number in four. On a CPU, drawing them is 15 % of a step."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.p):
            return x
        bits = torch.empty(-(-x.numel() // 4), dtype=torch.int64, device=x.device).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: x.numel()].view(x.shape)
        return x * (draws >= round(self.p * 2**16) - 2**15).to(x.dtype) / (1 - self.p)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class NoBfloat16(TorchFunctionMode):
    """Asking for bfloat16 gives float32. torch's Muon asks for it on any hardware, and has no option."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if kwargs and kwargs.get("dtype") is torch.bfloat16:
            kwargs = kwargs | {"dtype": torch.float32}
        return func(*args, **kwargs or {})


def quicken(module: nn.Module) -> None:
    for name, part in list(module.named_modules()):
        if isinstance(part, nn.Dropout):
            module.set_submodule(name, _QuickDropout(part.p))
