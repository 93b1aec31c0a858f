"""The part of a layer that works on each token alone. Only attention mixes tokens."""

from torch import Tensor, nn

from .config import Config


class FeedForward(nn.Module):
    """max(0, x·W₁ + b₁)·W₂ + b₂. BERT and GPT round off the corner of that max with GELU."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.expand = nn.Linear(config.width, config.feed_forward_width)
        self.activation = nn.GELU() if config.activation == "gelu" else nn.ReLU()
        self.contract = nn.Linear(config.feed_forward_width, config.width)

    def forward(self, x: Tensor) -> Tensor:
        return self.contract(self.activation(self.expand(x)))


class SwiGLU(nn.Module):
    """(SiLU(x·W_gate) ⊙ x·W₁)·W₂: one projection decides how much of the other gets through."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.gate = nn.Linear(config.width, config.feed_forward_width)
        self.expand = nn.Linear(config.width, config.feed_forward_width)
        self.contract = nn.Linear(config.feed_forward_width, config.width)

    def forward(self, x: Tensor) -> Tensor:
        return self.contract(nn.functional.silu(self.gate(x)) * self.expand(x))


def dense_feed_forward(config: Config) -> nn.Module:
    return SwiGLU(config) if config.activation == "swiglu" else FeedForward(config)
