"""A mixture of experts, as in DeepSeek-V3: many small feed-forwards, of which each token uses a few."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .config import Config
from .feed_forward import dense_feed_forward

NUDGE = 1e-3


class Routing(NamedTuple):
    scores: Tensor  # (token, expert), each between 0 and 1
    chosen: Tensor  # (token, choice): the experts' numbers
    gates: Tensor  # (token, choice); a token's sum to 1


class Router(nn.Module):
    balance: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.choices = config.chosen_experts
        self.affinity = nn.Linear(config.width, config.experts, bias=False)
        self.register_buffer("balance", torch.zeros(config.experts))

    def forward(self, x: Tensor) -> Routing:
        scores = self.affinity(x).float().sigmoid()
        # The balance sways who is chosen, but not how much a chosen expert counts.
        chosen = (scores + self.balance).topk(self.choices, dim=-1).indices
        gates = scores.gather(-1, chosen)
        if self.training:  # left alone, a few experts would get all the tokens and the rest never learn
            load = chosen.flatten().bincount(minlength=len(self.balance)).float()
            self.balance += NUDGE * (load.mean() - load).sign()
        return Routing(scores, chosen, gates / gates.sum(dim=-1, keepdim=True))


class MixtureOfExperts(nn.Module):
    """shared(x) + Σ gate · expert(x), over the chosen experts."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.router = Router(config)
        self.shared = dense_feed_forward(config)  # every token goes through it, with no gate
        self.experts = nn.ModuleList(dense_feed_forward(config) for _ in range(config.experts))

    def forward(self, x: Tensor) -> Tensor:
        tokens = x.flatten(0, -2)  # (batch · token, width)
        _, chosen, gates = self.router(tokens)
        total = self.shared(tokens).float()
        for number, expert in enumerate(self.experts):
            rows, choices = torch.where(chosen == number)
            if len(rows):  # an expert that nobody chose costs nothing
                total = total.index_add(0, rows, gates[rows, choices, None] * expert(tokens[rows]))
        return total.view_as(x)
