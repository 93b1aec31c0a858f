"""T5's positions: no codes, but a learned bias on each score, looked up by the distance's bucket."""

import math

import torch
from torch import Tensor, nn

from .attention import softmax_over

BUCKETS = 32


def distance_buckets(length: int, both_sides: bool = True, farthest: int = 128) -> Tensor:
    """Near distances get a bucket each, and far ones share buckets that grow ever wider."""
    position = torch.arange(length)
    offset = position[None, :] - position[:, None]  # (query, key)
    # A decoder looks only backwards, and so spends all its buckets on that side.
    distance, side = (offset.abs(), BUCKETS // 2) if both_sides else ((-offset).clamp(min=0), BUCKETS)
    exact = side // 2
    wide = exact + (torch.log(distance.clamp(min=1) / exact) / math.log(farthest / exact) * (side - exact)).long()
    return torch.where(distance < exact, distance, wide.clamp(max=side - 1)) + side * (both_sides & (offset > 0))


class BucketedAttend(nn.Module):
    """softmax(q·kᵀ + bias) · v. All layers of a stack share the table, and T5 does not divide by √d_k."""

    def __init__(self, heads: int, both_sides: bool) -> None:
        super().__init__()
        self.both_sides = both_sides
        self.table = nn.Parameter(torch.zeros(heads, BUCKETS))

    def forward(self, q: Tensor, k: Tensor, v: Tensor, visible: Tensor) -> Tensor:
        buckets = distance_buckets(k.size(-2), self.both_sides)[-q.size(-2) :]  # with a cache, the last rows
        return softmax_over(visible, q @ k.mT + self.table[:, buckets]) @ v
