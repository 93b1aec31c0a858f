"""From token ids to vectors: what each token is, and where it stands."""

import math

import torch
from torch import Tensor, nn


class ScaledEmbedding(nn.Embedding):
    """One learned row for each token, times √d_model."""

    def reset_parameters(self) -> None:
        if not self.weight.is_meta:  # a model that is about to be loaded has no numbers to set
            nn.init.normal_(self.weight, std=self.embedding_dim**-0.5)

    def forward(self, ids: Tensor) -> Tensor:
        # The rows are small, to suit the output layer that shares them. Unscaled, the position
        # codes, which swing between -1 and 1, would drown them.
        return super().forward(ids) * math.sqrt(self.embedding_dim)  # (batch, token, width)


def sinusoids(positions: Tensor, width: int, base: float = 10_000) -> Tensor:
    """PE(p, 2i) = sin(p / base^(2i / width)), and PE(p, 2i + 1) is the cosine of the same angle."""
    dimension = torch.arange(width, device=positions.device)
    pair = dimension // 2  # a sine and its cosine share one speed
    angle = positions[:, None] / base ** (2 * pair / width)  # (token, width)
    return torch.where(dimension % 2 == 0, angle.sin(), angle.cos())


class SinusoidalPositions(nn.Module):
    """The code to add at each position. Without it, attention cannot see word order."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, positions: Tensor) -> Tensor:
        return sinusoids(positions, self.width)  # (token, width)


class LearnedPositions(ScaledEmbedding):
    """A trained row for each position, as in BERT and GPT. Past the last row, the model cannot read."""

    def reset_parameters(self) -> None:
        if not self.weight.is_meta:
            nn.init.normal_(self.weight, std=0.02)
