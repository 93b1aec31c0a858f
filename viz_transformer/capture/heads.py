"""Cuts a recorded attention into the heads of a trace."""

from types import MappingProxyType

import numpy as np
from torch import Tensor

from ..trace import Array, Head, Projection, Stream
from .following import Attention, Linear


def frozen(tensor: Tensor) -> Array:
    """A read-only view, with no copy."""
    array = tensor.detach().numpy()
    array.flags.writeable = False
    return array


def heads_of(attention: Attention, kind: str, layer: int, queries: Stream, keys: Stream) -> list[Head]:
    """The heads for the first sentence of the batch."""
    q, k, v, weights, output = (
        frozen(tensor)[0] for tensor in (attention.q, attention.k, attention.v, attention.weights, attention.output)
    )
    mask = True if attention.visible is None else frozen(attention.visible)
    visible = np.broadcast_to(mask, attention.weights.shape)[0]
    made = {name: _projections(getattr(attention, name), linear) for name, linear in attention.linears.items()}
    return [
        Head(
            kind,
            layer,
            h,
            queries,
            keys,
            q[h],
            k[h],
            v[h],
            attention.scale,
            visible[h],
            weights[h],
            output[h],
            MappingProxyType({name: each[h] for name, each in made.items() if each}),
        )
        for h in range(len(q))
    ]


def _projections(split: Tensor, linear: Linear) -> list[Projection]:
    """Each head's columns of the linear layer, read off the way `split` lies in that layer's output."""
    _, heads, tokens, dim = split.shape
    width = linear.output.size(-1)
    if linear.x.shape[:-1] != (len(split), tokens) or split.stride(3) != 1 or (tokens > 1 and split.stride(2) != width):
        return []  # the heads are not slices of each token's own vector
    x, weight = frozen(linear.x)[0], frozen(linear.weight).T
    bias = np.zeros(width, weight.dtype) if linear.bias is None else frozen(linear.bias)
    firsts = (split.storage_offset() + h * split.stride(1) for h in range(heads))
    return [Projection(x, weight[:, first : first + dim], bias[first : first + dim]) for first in firsts]
