"""What decoding remembers, so that each step works on the newest token alone."""

import torch
from torch import Tensor, nn


class KeyValueCache(dict[nn.Module, tuple[Tensor, Tensor]]):
    """The keys and values of each attention layer, each (…, token, d_k); or what they are unpacked from.

    The causal mask keeps later tokens from changing earlier ones, so these never go stale.
    """

    def extend(self, layer: nn.Module, k: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
        """Append the new tokens' keys and values, and return all of them."""
        if layer in self:
            earlier_k, earlier_v = self[layer]
            k, v = torch.cat([earlier_k, k], dim=-2), torch.cat([earlier_v, v], dim=-2)
        self[layer] = k, v
        return k, v

    def keep(self, rows: Tensor) -> None:
        """Forget every sentence of the batch but these."""
        self.update({layer: (k[rows], v[rows]) for layer, (k, v) in self.items()})
