"""Rotary positions (RoPE): q and k turn by their position, so q·k depends only on how far apart they are."""

import math

import torch
from torch import Tensor, nn

from .attention import Attend
from .config import Config

BASE = 10_000.0


def frequencies(width: int, base: float = BASE) -> Tensor:
    """Radians a position, for each pair: the first turns fastest."""
    return base ** (-torch.arange(0, width, 2) / width)


def rotate(x: Tensor, angle: Tensor, length: float = 1.0) -> Tensor:
    """Turn each pair (x[p], x[p + width / 2]) by its angle, which is (token, pair)."""
    cos, sin = (length * angle.cos()).to(x), (length * angle.sin()).to(x)
    first, second = x.chunk(2, dim=-1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1)


def ntk_frequencies(width: int, stretch: float) -> Tensor:
    """A larger base leaves the fastest pair as it is, and slows the slowest by `stretch`."""
    return frequencies(width, BASE * stretch ** (width / max(width - 2, 1)))


def yarn_frequencies(width: int, stretch: float, trained_length: int) -> Tensor:
    """Pairs that went round 32 times in training have seen every angle, and stay. Those that never
    went round once are slowed by `stretch`. A ramp joins the two."""

    def pair_that_goes_round(times: int) -> float:
        return width * math.log(trained_length / (times * 2 * math.pi)) / (2 * math.log(BASE))

    kept, slowed = max(math.floor(pair_that_goes_round(32)), 0), min(math.ceil(pair_that_goes_round(1)), width - 1)
    ramp = ((torch.arange(width // 2) - kept) / max(slowed - kept, 1e-3)).clamp(0, 1)
    return frequencies(width) * (1 - ramp + ramp / stretch)


class RotaryAttend(nn.Module):
    """Turns the last `turned_width` numbers of q and k, then attends as usual."""

    def __init__(self, config: Config, attend: Attend) -> None:
        super().__init__()
        self.config, self.attend = config, attend

    def speeds_and_length(self) -> tuple[Tensor, float]:
        width, stretch = self.config.turned_width, self.config.stretch
        if self.config.extension == "yarn":
            # More keys flatten the softmax. Longer q and k sharpen it again.
            return yarn_frequencies(width, stretch, self.config.trained_length), 0.1 * math.log(stretch) + 1
        return ntk_frequencies(width, stretch) if self.config.extension == "ntk" else frequencies(width), 1.0

    def forward(self, q: Tensor, k: Tensor, v: Tensor, visible: Tensor) -> Tensor:
        speeds, length = self.speeds_and_length()
        angle = torch.arange(k.size(-2))[:, None] * speeds  # (key, pair)

        def turned(x: Tensor) -> Tensor:
            own = angle[-x.size(-2) :]  # with a cache, the queries are the last positions
            still = x.size(-1) - self.config.turned_width
            if not still:
                return rotate(x, own, length)
            return torch.cat([x[..., :still], rotate(x[..., still:], own, length)], dim=-1)

        return self.attend(turned(q), turned(k), v, visible)
