"""Arrays inside a tree of plain values, as one block of bytes: a safetensors file whose metadata is the tree."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors.numpy

from ..arithmetic import Array


@dataclass(frozen=True)
class Rows:
    """Some rows of a larger array. The browser still looks them up by their place in that one."""

    array: Array
    span: range


def pack(tree: Any) -> bytes:
    """Equal arrays, such as the input that a layer's heads share, are stored once."""
    arrays: dict[str, Array] = {}
    names: dict[tuple[object, ...], str] = {}

    def reference(value: Array | Rows) -> dict[str, object]:
        if isinstance(value, Rows):
            return reference(value.array[value.span.start : value.span.stop]) | {"first": value.span.start}
        array = np.ascontiguousarray(value, np.uint8 if value.dtype == np.uint8 else np.float32)
        # The ends pick out a candidate cheaply; only a full comparison makes it the same.
        name = names.setdefault((array.shape, array.flat[:16].tobytes(), array.flat[-16:].tobytes()), str(len(arrays)))
        if name in arrays and not np.array_equal(arrays[name].view(np.uint8), array.view(np.uint8)):
            name = str(len(arrays))
        arrays[name] = array
        return {"$array": name}

    text = json.dumps(tree, default=reference, separators=(",", ":"))
    return safetensors.numpy.save(arrays, metadata={"tree": text})
