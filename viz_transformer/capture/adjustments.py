"""Sorts a flow's steps into what the arithmetic shows: a scale, a cap, a bias, the mask and a sink."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from torch import Tensor

from ..arithmetic import Adjustment, Array
from .arrays import frozen
from .flows import HIDES, Flow


@dataclass(frozen=True)
class Sorted:
    """Arrays are (head, query, key)."""

    adjustments: list[Adjustment]
    visible: Array
    sinks: Array | None

    def for_head(self, h: int) -> tuple[Adjustment, ...]:
        return tuple(Adjustment("bias", step.value[h]) if step.kind == "bias" else step for step in self.adjustments)


class Sorter:
    """For one run. Layers mostly share their mask and bias, which are then read once and kept once."""

    def __init__(self) -> None:
        self._read: dict[tuple[int, str], tuple[Array | None, Array | None]] = {}

    def sort(self, flow: Flow, shape: tuple[int, ...], ours: Callable[[Array], Array]) -> Sorted:
        """`ours` takes the heads to keep out of (…, query, key), and `shape` is that of its result."""

        def spread(array: Array, to: tuple[int, ...]) -> Array:
            array = np.broadcast_to(array, to)
            return ours(array.transpose(flow.order) if flow.order else array)

        adjustments: list[Adjustment] = []
        masks, sinks = [], None
        for kind, operand, to in flow.steps:
            if kind in ("scale", "tanh"):
                adjustments.append(Adjustment(kind, operand))
            elif kind == "sink":
                sinks = spread(frozen(operand), tuple(to))
            else:
                visible, bias = self._mask_and_bias(kind, operand)
                if visible is not None:
                    masks.append(spread(visible, tuple(to)))
                if bias is not None:
                    adjustments.append(Adjustment("bias", spread(bias, tuple(to))))
        everything = reduce(np.logical_and, masks) if masks else True
        return Sorted(_tidied(adjustments), np.broadcast_to(everything, shape), sinks)

    def _mask_and_bias(self, kind: str, operand: Tensor) -> tuple[Array | None, Array | None]:
        """A mask is known by what the model put into the scores, never by how small they came out."""
        if (id(operand), kind) not in self._read:
            array, bias = frozen(operand), None
            if kind == "add":
                visible = array > HIDES
                bias = np.where(visible, array, 0)
            else:
                visible = array == (kind == "show")
            self._read[id(operand), kind] = (
                None if visible.all() else visible,
                bias if bias is not None and bias.any() else None,
            )
        return self._read[id(operand), kind]


def _tidied(steps: list[Adjustment]) -> list[Adjustment]:
    """Make ÷c, tanh, ×c one cap, and join like steps that follow each other. There is always a scale."""
    tidy: list[Adjustment] = []
    for step in steps:
        last = tidy[-1].kind if tidy else None
        if step.kind == "scale" and last == "tanh":
            tidy.pop()
            before = tidy.pop().value if tidy and tidy[-1].kind == "scale" else 1.0
            tidy += [Adjustment("scale", before * step.value), Adjustment("cap", step.value)]
        elif step.kind == last == "scale":
            tidy.append(Adjustment("scale", tidy.pop().value * step.value))
        elif step.kind == last == "bias":
            tidy.append(Adjustment("bias", tidy.pop().value + step.value))
        else:
            tidy.append(step)
    tidy = [Adjustment("cap", 1.0) if step.kind == "tanh" else step for step in tidy]
    return tidy if any(step.kind == "scale" for step in tidy) else [Adjustment("scale", 1.0), *tidy]
