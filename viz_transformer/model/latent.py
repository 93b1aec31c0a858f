"""Multi-head latent attention (MLA): every head's keys and values are unpacked from one short vector."""

import torch
from torch import Tensor, nn

from .attention import Attend, MultiHeadAttention
from .cache import KeyValueCache


class LatentAttention(MultiHeadAttention):
    def __init__(self, width: int, heads: int, attend: Attend, latent_width: int, rotary_width: int) -> None:
        super().__init__(width, heads, attend)
        self.query = nn.Linear(width, width + heads * rotary_width)
        self.compress = nn.Linear(width, latent_width)
        self.latent_norm = nn.RMSNorm(latent_width, eps=1e-6)
        self.key = nn.Linear(latent_width, width)
        self.value = nn.Linear(latent_width, width)
        # Large models never unpack the keys: they fold `key` into `query`. A turn between the two
        # would prevent that, so position travels in a small key of its own, which all heads share.
        self.rotary_key = nn.Linear(width, rotary_width)

    def keys_and_values(self, source: Tensor, cache: KeyValueCache | None) -> tuple[Tensor, Tensor]:
        latent, rotary_key = self.latent_norm(self.compress(source).float()), self.rotary_key(source)
        if cache is not None:
            latent, rotary_key = cache.extend(self, latent, rotary_key)  # all that is kept of a token
        shared = rotary_key[:, None].expand(-1, self.heads, -1, -1)  # (batch, head, token, rotary_width)
        return torch.cat([self.split(self.key(latent)), shared], dim=-1), self.split(self.value(latent))
