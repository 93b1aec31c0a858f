"""A model with its optimisers: one step of learning, and the state that resuming needs."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ..model import Config, Transformer
from ..text.vocabulary import PAD
from .examples import Example, pad


class _QuickDropout(nn.Dropout):
    """Dropout that cuts each 64-bit random number in four. On a CPU, drawing them is 15 % of a step."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        bits = torch.empty(-(-x.numel() // 4), dtype=torch.int64, device=x.device).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: x.numel()].view(x.shape)
        return x * (draws >= round(self.p * 2**16) - 2**15).to(x.dtype) / (1 - self.p)


class Learner:
    def __init__(self, config: Config, device: torch.device) -> None:
        self.device = device
        self.module = Transformer(config).to(device)
        for name, layer in list(self.module.named_modules()):
            if isinstance(layer, nn.Dropout):
                self.module.set_submodule(name, _QuickDropout(layer.p))
        # A running mean of the weights translates better than the latest, noisy ones.
        self._average = AveragedModel(self.module, multi_avg_fn=get_ema_multi_avg_fn(0.97)).eval()
        self._steps = 0
        matrices = [layer.weight for layer in self.module.modules() if isinstance(layer, nn.Linear)]
        rest = [p for p in self.module.parameters() if not any(p is matrix for matrix in matrices)]
        # Muon needs fewer epochs than Adam, but suits only the matrices inside the layers.
        self._optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Muon(matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, betas=(0.9, 0.98), eps=1e-9, weight_decay=0.01, fused=True),
        ]

    @property
    def averaged(self) -> Transformer:
        assert isinstance(self._average.module, Transformer)
        return self._average.module

    def half_precision(self) -> torch.autocast:
        """bfloat16 where the hardware has it; emulated, it is far slower than float32."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = self.device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        return torch.autocast(self.device.type, torch.bfloat16, enabled=native)

    def step(self, batch: Sequence[Example], learning_rate: float, warm_up: int) -> float:
        source, target = (pad(side, self.device) for side in zip(*batch, strict=True))
        with self.half_precision():
            # Teacher forcing: read the target up to each token, and predict the one after.
            loss = self._smoothed_loss(source, target[:, :-1], target[:, 1:])
        loss.backward()
        nn.utils.clip_grad_norm_(self.module.parameters(), 1.0)
        self._steps += 1
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * min(1, self._steps / warm_up)
            optimiser.step()
            optimiser.zero_grad()
        if self._steps % 4 == 0 or self._steps < warm_up:
            self._average.update_parameters(self.module)
        return loss.item()

    def _smoothed_loss(self, source: Tensor, read: Tensor, expected: Tensor) -> Tensor:
        logits = self.module(source, read).flatten(0, 1)
        return nn.functional.cross_entropy(logits, expected.flatten(), ignore_index=PAD, label_smoothing=0.1)

    def state_dict(self) -> dict[str, Any]:
        return {"steps": self._steps, "parts": [part.state_dict() for part in self._parts()]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._steps = state["steps"]
        for part, saved in zip(self._parts(), state["parts"], strict=True):
            part.load_state_dict(saved)

    def _parts(self) -> list[nn.Module | torch.optim.Optimizer]:
        return [self.module, self._average, *self._optimisers]
