"""Grouped-query attention (GQA): several query heads read the same keys and values. With one group, it is MQA."""

from torch import Tensor, nn

from .attention import Attend, MultiHeadAttention
from .cache import KeyValueCache


class GroupedQueryAttention(MultiHeadAttention):
    def __init__(self, width: int, heads: int, attend: Attend, key_value_heads: int) -> None:
        super().__init__(width, heads, attend)
        self.key_value_heads = key_value_heads
        self.key = nn.Linear(width, key_value_heads * width // heads)
        self.value = nn.Linear(width, key_value_heads * width // heads)

    def keys_and_values(self, source: Tensor, cache: KeyValueCache | None) -> tuple[Tensor, Tensor]:
        k = self.split(self.key(source), self.key_value_heads)  # (batch, group, token, d_k)
        v = self.split(self.value(source), self.key_value_heads)
        if cache is not None:
            k, v = cache.extend(self, k, v)  # the saving: each group is kept once
        readers = self.heads // self.key_value_heads
        return k.repeat_interleave(readers, dim=1), v.repeat_interleave(readers, dim=1)
