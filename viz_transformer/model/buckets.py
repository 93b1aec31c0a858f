"""T5's positions: no codes, but a learned bias on each score, looked up by the distance's bucket."""

import math

import torch
from torch import Tensor


def distance_buckets(length: int, buckets: int = 32, farthest: int = 128) -> Tensor:
    """Near distances get a bucket each, and far ones share buckets that grow ever wider."""
    position = torch.arange(length)
    offset = position[None, :] - position[:, None]  # (query, key)
    distance, side, exact = offset.abs(), buckets // 2, buckets // 4
    wide = exact + (torch.log(distance.clamp(min=1) / exact) / math.log(farthest / exact) * (side - exact)).long()
    return torch.where(distance < exact, distance, wide.clamp(max=side - 1)) + side * (offset > 0)
