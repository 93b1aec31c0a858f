"""One layer of the encoder, and one of the decoder."""

from torch import Tensor, nn

from . import parts
from .attention import Attend
from .cache import KeyValueCache
from .config import Config
from .norms import after, before


class EncoderLayer(nn.Module):
    """Read the rest of the sentence, then work on what was read."""

    def __init__(self, config: Config, attend: Attend) -> None:
        super().__init__()
        self.before_self_attention = before(config)
        self.self_attention = parts.self_attention(config, attend)
        self.after_self_attention = after(config)
        self.before_feed_forward = before(config)
        self.feed_forward = parts.feed_forward(config)
        self.after_feed_forward = after(config)

    def forward(self, x: Tensor, visible: Tensor, cache: KeyValueCache | None = None) -> Tensor:
        read = self.before_self_attention(x)  # x itself, unless the norm comes first
        x = self.after_self_attention(x, self.self_attention(read, read, visible, cache))
        return self.after_feed_forward(x, self.feed_forward(self.before_feed_forward(x)))


class DecoderOnlyLayer(EncoderLayer):
    """With no encoder to read, a decoder layer is an encoder layer under the causal mask."""


class DecoderLayer(nn.Module):
    """Read the translation so far, then the encoder's output (`memory`), then work on both."""

    def __init__(self, config: Config, attend: Attend) -> None:
        super().__init__()
        self.before_self_attention = before(config)
        self.self_attention = parts.self_attention(config, attend)
        self.after_self_attention = after(config)
        self.before_cross_attention = before(config)
        self.cross_attention = parts.cross_attention(config)
        self.after_cross_attention = after(config)
        self.before_feed_forward = before(config)
        self.feed_forward = parts.feed_forward(config)
        self.after_feed_forward = after(config)

    def forward(
        self, x: Tensor, visible: Tensor, cache: KeyValueCache | None, memory: Tensor, memory_visible: Tensor
    ) -> Tensor:
        read = self.before_self_attention(x)  # x itself, unless the norm comes first
        x = self.after_self_attention(x, self.self_attention(read, read, visible, cache))
        read = self.before_cross_attention(x)
        x = self.after_cross_attention(x, self.cross_attention(read, memory, memory_visible, cache))
        return self.after_feed_forward(x, self.feed_forward(self.before_feed_forward(x)))
