"""Which part a configuration asks for. The last line of each function is the 2017 paper's choice."""

from torch import nn

from .attention import Attend, CrossAttention, MultiHeadAttention, attend, attend_unscaled
from .buckets import BucketedAttend
from .config import Config
from .experts import MixtureOfExperts
from .feed_forward import dense_feed_forward
from .grouped import GroupedQueryAttention
from .latent import LatentAttention
from .positions import LearnedPositions, SinusoidalPositions
from .rope import RotaryAttend


def position_codes(config: Config) -> nn.Module | None:
    """What is added to the embeddings. Buckets and rotation add nothing: they work inside attention."""
    if config.positions == "learned":
        return LearnedPositions(config.max_tokens, config.width)
    return SinusoidalPositions(config.width) if config.positions == "sinusoidal" else None


def stack_attend(config: Config, *, both_sides: bool) -> Attend:
    """How the self-attention of one stack, the encoder or the decoder, gets from q, k and v to its output."""
    if config.positions == "buckets":
        return BucketedAttend(config.heads, both_sides)
    if config.positions == "rotary":
        return RotaryAttend(config, _plain_attend(config))
    return _plain_attend(config)


def self_attention(config: Config, attend: Attend) -> MultiHeadAttention:
    if config.latent_width:
        return LatentAttention(config.width, config.heads, attend, config.latent_width, config.rotary_width)
    if config.key_value_heads:
        return GroupedQueryAttention(config.width, config.heads, attend, config.key_value_heads)
    return MultiHeadAttention(config.width, config.heads, attend)


def cross_attention(config: Config) -> CrossAttention:
    """A distance between two different sentences means nothing, so there are no buckets or turns here."""
    return CrossAttention(config.width, config.heads, _plain_attend(config))


def feed_forward(config: Config) -> nn.Module:
    return MixtureOfExperts(config) if config.experts else dense_feed_forward(config)


def _plain_attend(config: Config) -> Attend:
    return attend_unscaled if config.positions == "buckets" or not config.scaled else attend
