"""The sizes that make one Transformer differ from another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    vocabulary_size: int
    width: int = 256  # d_model: how many numbers stand for one token
    heads: int = 8
    encoder_layers: int = 3
    decoder_layers: int = 3
    feed_forward_width: int = 1024
    dropout: float = 0.1
    max_tokens: int = 256
    pad_id: int = 0

    def __post_init__(self) -> None:
        for name, size in vars(self).items():
            if name not in ("dropout", "pad_id") and not (isinstance(size, int) and size > 0):
                raise ValueError(f"{name} must be a positive whole number, not {size!r}")
        if self.width % self.heads:
            raise ValueError(f"a width of {self.width} cannot be split into {self.heads} heads")

    def steps_for(self, source_tokens: int) -> int:
        """How long a translation may grow before it counts as stuck in a loop."""
        return min(3 * source_tokens + 10, self.max_tokens)
