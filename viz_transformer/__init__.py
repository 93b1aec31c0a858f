"""See every attention head of a Transformer, and the arithmetic behind each cell."""

from .capture import capture
from .errors import InputError
from .head import Head
from .loading import load, samples
from .tables import matrices, table, to_csv
from .trace import Trace

__version__ = "0.1.0"
__all__ = ["Head", "InputError", "Trace", "capture", "load", "matrices", "samples", "table", "to_csv"]
