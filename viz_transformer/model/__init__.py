"""The Transformer of "Attention Is All You Need", written to be read.

Reading order: `positions`, `masks`, `attention`, `feed_forward`, `norms`, `block`, `transformer`, then
`decoding` and its `cache`. Later ideas have a file each: `buckets`, `rope`, `grouped`, `latent` and
`experts`. A `config` chooses among them, through `parts`.

Nothing here knows that it is being watched, and nothing imports more than torch.
"""

from .config import Config
from .decoding import greedy_decode
from .transformer import Transformer

__all__ = ["Config", "Transformer", "greedy_decode"]
