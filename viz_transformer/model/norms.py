"""The residual sum, and where the norm goes: after it, as in the 2017 paper, or before the sub-layer."""

from torch import Tensor, nn

from .config import Config


def norm(config: Config) -> nn.Module:
    """LayerNorm takes off a token's mean and divides by its spread. RMSNorm only divides."""
    return nn.RMSNorm(config.width, eps=1e-5) if config.norm == "rms" else nn.LayerNorm(config.width)


class AddAndNorm(nn.Module):
    """LayerNorm(x + sublayer(x)): a sub-layer only has to learn a change to x."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.norm = norm(config)

    def forward(self, x: Tensor, change: Tensor) -> Tensor:
        return self.norm(x + self.dropout(change))


class Add(nn.Module):
    """x + sublayer(norm(x)): x itself passes every layer untouched, and so does its gradient."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, change: Tensor) -> Tensor:
        return x + self.dropout(change)


def before(config: Config) -> nn.Module:
    """What x goes through before anything reads it. In post-norm that is nothing: it has just been normed."""
    return norm(config) if config.norm_first else nn.Identity()


def after(config: Config) -> nn.Module:
    return Add(config) if config.norm_first else AddAndNorm(config)
