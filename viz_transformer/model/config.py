"""The sizes and choices that make one Transformer differ from another. The defaults are the 2017 paper's design."""

from dataclasses import dataclass, fields

CHOICES = {
    "norm": ("layer", "rms"),
    "activation": ("relu", "gelu", "swiglu"),
    "positions": ("sinusoidal", "learned", "buckets", "rotary", "none"),
    "extension": ("none", "ntk", "yarn"),
}
_POSITIVE = ("vocabulary_size", "width", "heads", "feed_forward_width", "max_tokens")


@dataclass(frozen=True)
class Config:
    vocabulary_size: int
    width: int = 256  # d_model: how many numbers stand for one token
    heads: int = 8
    encoder_layers: int = 3  # 0 makes a decoder alone, like GPT
    decoder_layers: int = 3  # 0 makes an encoder alone, like BERT
    feed_forward_width: int = 1024  # of each expert, if there are experts
    dropout: float = 0.1
    max_tokens: int = 256
    pad_id: int = 0

    # Later ideas, each in the file named beside it. 0 means "not used".
    norm_first: bool = False  # norms
    norm: str = "layer"  # norms
    activation: str = "relu"  # feed_forward
    positions: str = "sinusoidal"  # positions, buckets, rope
    extension: str = "none"  # rope: how to read past the trained length
    trained_length: int = 0  # rope
    stretch: float = 1.0  # rope: how many times that length to make room for
    key_value_heads: int = 0  # grouped: 1 is MQA
    latent_width: int = 0  # latent
    rotary_width: int = 0  # latent: the part of each query and key that turns
    experts: int = 0  # experts
    chosen_experts: int = 2  # experts

    # Two mistakes, to see what training makes of them.
    scaled: bool = True
    causal: bool = True

    def __post_init__(self) -> None:
        for field in fields(self):
            size, least = getattr(self, field.name), int(field.name in _POSITIVE)
            if field.type is int and not (isinstance(size, int) and size >= least):
                raise ValueError(f"{field.name} must be a whole number of at least {least}, not {size!r}")
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        rotary = self.positions == "rotary"
        for wrong, message in [
            (self.width % self.heads, f"a width of {self.width} cannot be split into {self.heads} heads"),
            (not self.encoder_layers + self.decoder_layers, "a model needs an encoder or a decoder"),
            (
                self.heads % (self.key_value_heads or 1),
                f"{self.heads} heads cannot share {self.key_value_heads} evenly",
            ),
            (self.latent_width and self.key_value_heads, "heads share either a latent or keys and values, not both"),
            (self.latent_width and not (rotary and self.rotary_width), "a latent needs a rotary key"),
            (rotary and self.turned_width % 2, f"{self.turned_width} numbers cannot be turned in pairs"),
            (self.extension != "none" and not (rotary and self.trained_length), "only trained rotary positions extend"),
            (self.experts and not 0 < self.chosen_experts <= self.experts, "a token must choose among the experts"),
        ]:
            if wrong:
                raise ValueError(message)

    @property
    def turned_width(self) -> int:
        """How many numbers of each query and key rotary positions turn."""
        return self.rotary_width if self.latent_width else self.width // self.heads

    def steps_for(self, source_tokens: int) -> int:
        """How long an output may grow before it counts as stuck in a loop."""
        return min(3 * source_tokens + 10, self.max_tokens)
