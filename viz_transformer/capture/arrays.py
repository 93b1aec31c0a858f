"""From torch to NumPy."""

import torch
from torch import Tensor

from ..arithmetic import Array


def frozen(tensor: Tensor, *, copy: bool = False) -> Array:
    """A read-only view. Only half precision and GPU memory force a copy."""
    half = tensor.dtype in (torch.float16, torch.bfloat16)
    array = (tensor.float() if half else tensor).numpy(force=True)
    array = array.copy() if copy else array
    array.flags.writeable = False
    return array
