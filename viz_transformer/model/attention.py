"""Attention: each token asks (Q), every token offers a label (K) and some content (V)."""

import math
from collections.abc import Callable

from torch import Tensor, nn

from .cache import KeyValueCache

type Attend = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]  # (q, k, v, visible) → output


def softmax_over(visible: Tensor, scaled: Tensor) -> Tensor:
    """Turn each row into weights that sum to 1, with none on hidden keys."""
    hidden = ~visible
    masked = scaled.masked_fill(hidden, -math.inf)  # e^-∞ = 0
    weights = masked.softmax(dim=-1)
    # A row with no visible key is 0 / 0. Let it attend to nothing, or its NaN reaches every token.
    return weights.masked_fill(hidden, 0.0)


def attend(q: Tensor, k: Tensor, v: Tensor, visible: Tensor) -> Tensor:
    """softmax(q·kᵀ / √d_k) · v, over the keys that `visible` allows."""
    scores = q @ k.mT  # (batch, head, query, key)
    # A sum of d_k products has variance d_k; undo that, or softmax saturates.
    scaled = scores / math.sqrt(q.size(-1))
    weights = softmax_over(visible, scaled)
    return weights @ v  # (batch, head, query, d_k)


def attend_unscaled(q: Tensor, k: Tensor, v: Tensor, visible: Tensor) -> Tensor:
    return softmax_over(visible, q @ k.mT) @ v


class MultiHeadAttention(nn.Module):
    """Several attentions side by side, each on its own slice of Q, K and V."""

    def __init__(self, width: int, heads: int, attend: Attend = attend) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.attend = attend
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, source: Tensor, visible: Tensor, cache: KeyValueCache | None = None) -> Tensor:
        """Let `x` read from `source`: itself in self-attention, the encoder in cross-attention."""
        q = self.split(self.query(x))
        k, v = self.keys_and_values(source, cache)
        return self.output(self.join(self.attend(q, k, v, visible)))

    def keys_and_values(self, source: Tensor, cache: KeyValueCache | None) -> tuple[Tensor, Tensor]:
        k, v = self.split(self.key(source)), self.split(self.value(source))
        return (k, v) if cache is None else cache.extend(self, k, v)

    def split(self, x: Tensor, heads: int | None = None) -> Tensor:
        """(batch, token, width) → (batch, head, token, d_k)"""
        # The reshape cuts each token's vector into heads; the transpose gathers each head's tokens.
        return x.unflatten(-1, (heads or self.heads, -1)).transpose(1, 2)

    def join(self, x: Tensor) -> Tensor:
        """(batch, head, token, d_k) → (batch, token, width)"""
        return x.transpose(1, 2).flatten(2)


class CrossAttention(MultiHeadAttention):
    """The same attention, on a source that does not grow: its keys and values are made once."""

    def keys_and_values(self, source: Tensor, cache: KeyValueCache | None) -> tuple[Tensor, Tensor]:
        if cache is not None and self in cache:
            return cache[self]
        return super().keys_and_values(source, cache)
