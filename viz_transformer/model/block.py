"""One layer of the encoder, one of the decoder, and the parts that they share."""

from torch import Tensor, nn

from .attention import CrossAttention, MultiHeadAttention
from .cache import KeyValueCache
from .config import Config


class FeedForward(nn.Module):
    """max(0, x·W₁ + b₁)·W₂ + b₂, on each token alone. Only attention mixes tokens."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.expand = nn.Linear(config.width, config.feed_forward_width)
        self.activation = nn.ReLU()
        self.contract = nn.Linear(config.feed_forward_width, config.width)

    def forward(self, x: Tensor) -> Tensor:
        return self.contract(self.activation(self.expand(x)))


class AddAndNorm(nn.Module):
    """LayerNorm(x + sublayer(x)): a sub-layer only has to learn a change to x."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, x: Tensor, change: Tensor) -> Tensor:
        return self.norm(x + self.dropout(change))


class EncoderLayer(nn.Module):
    """Read the rest of the sentence, then work on what was read."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.self_attention = MultiHeadAttention(config.width, config.heads)
        self.after_self_attention = AddAndNorm(config)
        self.feed_forward = FeedForward(config)
        self.after_feed_forward = AddAndNorm(config)

    def forward(self, x: Tensor, visible: Tensor) -> Tensor:
        x = self.after_self_attention(x, self.self_attention(x, x, visible))
        return self.after_feed_forward(x, self.feed_forward(x))


class DecoderLayer(nn.Module):
    """Read the translation so far, then the encoder's output (`memory`), then work on both."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.self_attention = MultiHeadAttention(config.width, config.heads)
        self.after_self_attention = AddAndNorm(config)
        self.cross_attention = CrossAttention(config.width, config.heads)
        self.after_cross_attention = AddAndNorm(config)
        self.feed_forward = FeedForward(config)
        self.after_feed_forward = AddAndNorm(config)

    def forward(
        self, x: Tensor, visible: Tensor, memory: Tensor, memory_visible: Tensor, cache: KeyValueCache | None = None
    ) -> Tensor:
        x = self.after_self_attention(x, self.self_attention(x, x, visible, cache))
        x = self.after_cross_attention(x, self.cross_attention(x, memory, memory_visible, cache))
        return self.after_feed_forward(x, self.feed_forward(x))
