"""Who may look at whom. True always means "may attend", so masks combine with `&`."""

import torch
from torch import Tensor


def padding_mask(ids: Tensor, pad_id: int) -> Tensor:
    """Hide the keys that only fill a short sentence up to the length of its batch."""
    return (ids != pad_id)[:, None, None, :]  # (batch, 1, 1, key): alike for all heads and queries


def causal_mask(length: int, device: torch.device | None = None) -> Tensor:
    """Let each query see itself and earlier keys, so that it cannot read what it must predict."""
    position = torch.arange(length, device=device)
    return position[None, :] <= position[:, None]  # (query, key)


def window_mask(length: int, size: int, device: torch.device | None = None) -> Tensor:
    """Let each query see only the keys fewer than `size` positions away."""
    position = torch.arange(length, device=device)
    return (position[None, :] - position[:, None]).abs() < size  # (query, key)
