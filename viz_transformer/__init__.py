"""See every attention head of a Transformer, and the arithmetic behind each cell."""

from .analysis.comparing import compare
from .analysis.maps import attention_map
from .analysis.scores import head_scores, linking_heads
from .capture import capture
from .checker import Expect, check
from .errors import InputError
from .head import Head
from .loading import load, samples, sweep
from .tables import matrices, table, to_csv
from .trace import Trace
from .what_if import WhatIf

__version__ = "0.2.0"
__all__ = [
    "Expect",
    "Head",
    "InputError",
    "Trace",
    "WhatIf",
    "attention_map",
    "capture",
    "check",
    "compare",
    "head_scores",
    "linking_heads",
    "load",
    "matrices",
    "samples",
    "sweep",
    "table",
    "to_csv",
]
