"""See every attention head of a Transformer, and the arithmetic behind each cell."""

from .errors import InputError
from .loading import load, samples
from .tables import table, to_csv
from .trace import Head, Trace

__version__ = "0.1.0"
__all__ = ["Head", "InputError", "Trace", "load", "samples", "table", "to_csv"]
