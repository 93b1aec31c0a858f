"""Einsums and fused attention, put into the one layout of a matmul: (…, token, dim)."""

from functools import partial
from string import ascii_uppercase
from typing import Any

import torch
from torch import Tensor

from .flows import Attention, Flow, Step
from .recipes import Operand


def einsum_scores(equation: str, a: Operand, b: Operand, result: Tensor) -> Flow | None:
    """Read an einsum as q·kᵀ, if it can be one."""
    a_axes, b_axes, out = _axes(equation, a.tensor, b.tensor)
    summed = set(a_axes + b_axes) - set(out)
    own = [axis for axis in out if (axis in a_axes) != (axis in b_axes)]
    if len(summed) != 1 or not summed <= set(a_axes) & set(b_axes) or len(own) < 2:
        return None
    key, dim = own[-1], summed.pop()
    (q, q_axes), (k, k_axes) = ((a, a_axes), (b, b_axes)) if key in b_axes else ((b, b_axes), (a, a_axes))
    query = next((axis for axis in reversed(own) if axis in q_axes), None)
    if query is None:
        return None
    lead = "".join(axis for axis in out if axis not in (query, key))
    order = tuple(map(out.index, lead + query + key))
    return Flow(
        q.moved(partial(_arranged, q_axes, lead + query + dim)),
        k.moved(partial(_arranged, k_axes, lead + key + dim)),
        result.shape,
        None if order == tuple(range(len(order))) else order,
    )


def einsum_attention(
    equation: str, a: Operand, b: Operand, first: bool, flow: Flow, result: Tensor
) -> Attention | None:
    """Read an einsum as weights·v. `first` says whether the weights are `a`."""
    a_axes, b_axes, out = _axes(equation, a.tensor, b.tensor)
    (weights, axes), (v, v_axes) = ((a, a_axes), (b, b_axes)) if first else ((b, b_axes), (a, a_axes))
    wanted = "".join(axes[i] for i in flow.order) if flow.order else axes
    dim = "".join(set(v_axes) - set(axes))
    v_wanted, out_wanted = wanted[:-2] + wanted[-1] + dim, wanted[:-1] + dim
    if len(dim) != 1 or set(out) != set(out_wanted) or not set(v_axes) <= set(v_wanted):
        return None
    v = v.moved(partial(_arranged, v_axes, v_wanted))
    return Attention(flow, v, _arranged(axes, wanted, weights.tensor), _arranged(out, out_wanted, result))


def fused_attention(q: Operand, k: Operand, v: Operand, options: dict[str, Any], result: Tensor) -> Attention:
    """`scaled_dot_product_attention` says in its arguments all that it does."""
    if options.get("enable_gqa"):
        share = partial(torch.repeat_interleave, repeats=q.tensor.size(-3) // k.tensor.size(-3), dim=-3)
        k, v = k.moved(share), v.moved(share)
    shape = (*result.shape[:-1], k.tensor.size(-2))
    scale = options.get("scale")
    steps = [Step("scale", q.tensor.size(-1) ** -0.5 if scale is None else scale)]
    if options.get("is_causal"):
        steps.append(Step("show", torch.ones(shape[-2:], dtype=torch.bool).tril(), shape))
    if (mask := options.get("attn_mask")) is not None:
        steps.append(Step("show" if mask.dtype == torch.bool else "add", mask, shape))
    return Attention(Flow(q, k, shape, steps=tuple(steps)), v, None, result)


def _axes(equation: str, a: Tensor, b: Tensor) -> tuple[str, str, str]:
    """A letter for each axis of both factors and the result, with "..." spelled out."""
    factors, arrow, out = equation.replace(" ", "").partition("->")
    a_axes, b_axes = factors.split(",")
    if not arrow:
        out = "..." + "".join(sorted(axis for axis in factors if axis.isalpha() and factors.count(axis) == 1))
    counts = [t.ndim - len(axes) + 3 if "..." in axes else 0 for t, axes in ((a, a_axes), (b, b_axes))]
    spare = "".join(letter for letter in ascii_uppercase if letter not in equation)[: max(counts)]
    a_dots, b_dots = (spare[len(spare) - count :] for count in counts)
    return a_axes.replace("...", a_dots), b_axes.replace("...", b_dots), out.replace("...", spare)


def _arranged(axes: str, wanted: str, tensor: Tensor) -> Tensor:
    tensor = tensor.permute([axes.index(axis) for axis in wanted if axis in axes])
    return tensor[tuple(slice(None) if axis in axes else None for axis in wanted)]
