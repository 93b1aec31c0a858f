"""The Transformer of "Attention Is All You Need", written to be read.

Reading order: `config`, `positions`, `masks`, `attention`, `block`, `transformer`, then `decoding`
and its `cache`. Nothing here knows that it is being watched, and nothing imports more than torch.
"""

from .config import Config
from .decoding import greedy_decode
from .transformer import Transformer

__all__ = ["Config", "Transformer", "greedy_decode"]
