"""A model with its optimisers: one step of learning, and the state that resuming needs."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ..model import Config, Transformer
from ..text.objectives import Example
from ..text.special import PAD
from .batches import tensors
from .speed import NoBfloat16, has_bfloat16, quicken

ROWS = 512  # of logits at a time, which keeps them inside the processor's cache


def token_losses(module: Transformer, batch: Sequence[Example], smoothing: float = 0.0) -> Tensor:
    """-ln p of each expected token. Padding expects nothing, so it never reaches the costly output layer."""
    inputs, expected = tensors(batch, module.embedding.weight.device)
    counted = expected != PAD
    pieces = zip(module.states(*inputs)[counted].split(ROWS), expected[counted].split(ROWS), strict=True)
    loss = nn.CrossEntropyLoss(reduction="none", label_smoothing=smoothing)
    return torch.cat([loss(module.predict(states).float(), wanted) for states, wanted in pieces])


class Learner:
    def __init__(self, config: Config, device: torch.device, smoothing: float) -> None:
        self.device, self._smoothing = device, smoothing
        self._bfloat16 = has_bfloat16(device)
        self.module = Transformer(config).to(device)
        quicken(self.module)
        # A running mean of the weights does better than the latest, noisy ones.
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
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16)

    def step(self, batch: Sequence[Example], learning_rate: float, warm_up: int) -> float:
        with self.half_precision():
            loss = token_losses(self.module, batch, self._smoothing).mean()
        loss.backward()
        nn.utils.clip_grad_norm_(self.module.parameters(), 1.0)
        self._steps += 1
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * min(1, self._steps / warm_up)
            with nullcontext() if self._bfloat16 else NoBfloat16():
                optimiser.step()
            optimiser.zero_grad()
        if self._steps % 4 == 0 or self._steps < warm_up:
            self._average.update_parameters(self.module)
        return loss.item()

    def held_out_loss(self, groups: Sequence[Sequence[Example]]) -> float:
        with torch.inference_mode():
            return torch.cat([token_losses(self.averaged, batch) for batch in groups]).mean().item()

    def state_dict(self) -> dict[str, Any]:
        return {"steps": self._steps, "parts": [part.state_dict() for part in self._parts()]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._steps = state["steps"]
        for part, saved in zip(self._parts(), state["parts"], strict=True):
            part.load_state_dict(saved)

    def _parts(self) -> list[nn.Module | torch.optim.Optimizer]:
        return [self.module, self._average, *self._optimisers]
