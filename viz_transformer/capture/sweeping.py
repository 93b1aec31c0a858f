"""Many runs in one batch, each with another head turned off."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .altering import WeightChanger
from .flows import Flow
from .following import name_of

_ONE_DNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


class Sweeper(WeightChanger):
    """Item 0 of the batch is the plain run, and item i + 1 loses `heads[i]`: (attention, head), in running order.

    Until its head is reached, an item repeats the plain run, so linear layers do not work it out again.
    `output` is the output layer's weight, which is applied to `rows` alone.
    """

    keeps = False

    def __init__(self, heads: Sequence[tuple[int, int]], output: Tensor, rows: Sequence[int]) -> None:
        super().__init__()
        self._heads, self._output, self._rows = heads, output, list(rows)
        self._items = len(heads) + 1

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        name = name_of(func)
        if name not in ("linear", "addmm") or kwargs or (name == "addmm" and args[0].ndim != 1):
            return super().__torch_function__(func, types, args, kwargs)
        x, weight, *bias = args if name == "linear" else (args[1], args[2].T, args[0])
        if weight is self._output:
            return _linear(x[:, self._rows], weight, *bias)
        result = self._without_repeats(x, weight, *bias)
        self._linear(x, weight, None, result)
        return result

    def _without_repeats(self, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        """Repeats are found by looking, so that this holds too where experts have regrouped the rows."""
        if x.shape[:-1].numel() % self._items or not x.numel():
            return _linear(x, weight, bias)
        items = x.reshape(self._items, -1, x.size(-1))
        # The last token tells cheaply which items have gone their own way; only all tokens, that the rest have not.
        differing = (items[:, -1] != items[0, -1]).any(dim=1).nonzero()
        own = int(differing[-1]) + 1 if len(differing) else 1
        if own == self._items or not (items[own:].numpy() == items[0].numpy()).all():
            return _linear(x, weight, bias)
        result = _linear(items[:own], weight, bias)
        return torch.cat([result, result[0].expand(self._items - own, -1, -1)]).view(*x.shape[:-1], -1)

    def changed(self, weights: Tensor, flow: Flow) -> tuple[Tensor, Flow]:
        here = [(item, head) for item, (attention, head) in enumerate(self._heads, 1) if attention == self.reached]
        if here:
            by_head = weights.reshape(self._items, -1, *weights.shape[-2:]).clone()
            by_head[tuple(zip(*here, strict=True))] = 0
            weights = by_head.view(weights.shape)
        return weights, flow


def _linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """torch's default library uses half of the width of AMD's AVX-512. oneDNN, which it also carries, uses all."""
    if _ONE_DNN and x.numel() and weight.ndim == 2:
        return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
    return torch.nn.functional.linear(x, weight, bias)
