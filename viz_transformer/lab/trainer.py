"""The textbook's training step: cross-entropy without padding, clipping, and Adam."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import InputError
from ..model import Config, Transformer
from ..model.attention import MultiHeadAttention, attend
from ..text.objectives import Example
from ..training.learner import token_losses
from .plan import MISTAKES, SIZES, WRONG, Plan
from .tasks import Task

BETAS, EPSILON, CLIP = (0.9, 0.98), 1e-9, 1.0
WARM_UP = 50  # steps
RUNAWAY = 20  # times the loss of guessing at random


@dataclass(frozen=True)
class Step:
    batch: Sequence[Example]
    losses: Tensor  # of each token that is not padding
    norm: float  # of the gradient, before clipping
    rate: float


class Trainer:
    def __init__(self, plan: Plan, task: Task, side: str) -> None:
        self.plan, self.task, self.done = plan, task, 0
        width, heads, layers = SIZES[plan.size]
        stacks = (0, 2 * layers) if task.name == "next" else (layers, layers)
        design = MISTAKES[plan.mistake] if side == WRONG else {}
        torch.manual_seed(plan.seed)  # the two sides start alike
        self.module = Transformer(Config(len(task.vocabulary), width, heads, *stacks, 4 * width, 0, **design))
        for part in self.module.modules():
            if isinstance(part, nn.Linear):
                nn.init.xavier_uniform_(part.weight)
            elif isinstance(part, MultiHeadAttention) and part.attend is attend:
                part.attend = nn.functional.scaled_dot_product_attention  # the same formula, in one call
        self.weights = list(self.module.parameters())
        self.adam = torch.optim.Adam(self.weights, betas=BETAS, eps=EPSILON, fused=True)

    def step(self, batch: Sequence[Example]) -> Step:
        self.adam.zero_grad()
        losses = token_losses(self.module, batch)
        losses.mean().backward()
        norm = nn.utils.clip_grad_norm_(self.weights, CLIP, foreach=True)
        self.adam.param_groups[0]["lr"] = rate = self.rate()
        self.adam.step()
        self.done += 1
        return Step(batch, losses.detach(), norm.item(), rate)

    def rate(self) -> float:
        """Up from 0, level, and down to 0 over the second half."""
        return self.plan.learning_rate * min((self.done + 1) / WARM_UP, 1, 2 * (1 - self.done / self.plan.steps))

    def next_batch(self) -> list[Example]:
        """It depends on the step's number alone, so a resumed run equals an unbroken one."""
        return self.task.batch(random.Random(f"{self.plan.seed}/{self.done}"))

    def check(self, step: Step) -> float:
        loss = step.losses.mean().item()
        if not (loss < RUNAWAY * math.log(len(self.task.vocabulary)) and math.isfinite(step.norm)):
            raise InputError("lab_diverged", step=self.done, rate=self.plan.learning_rate)
        return loss

    def state_dict(self) -> dict[str, Any]:
        return {"done": self.done, "module": self.module.state_dict(), "adam": self.adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.done = state["done"]
        self.module.load_state_dict(state["module"])
        self.adam.load_state_dict(state["adam"])
