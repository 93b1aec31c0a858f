"""Everything that decides what a training run produces. Each field is a flag of the command."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from ..errors import InputError


def _flag(default: float, meaning: str, least: float = 1, most: float = math.inf) -> Any:
    return field(default=default, metadata={"help": meaning, "range": (least, most)})


@dataclass(frozen=True)
class Settings:
    seed: int = _flag(0, "fixes the first weights, the order of the data and dropout", 0, 2**32)
    epochs: int = _flag(18, "passes over the text; pairs go in both directions")
    plain_epochs: int = _flag(6, "how many of them come before back-translation starts", 0)
    back_translated: int = _flag(30_000, "unpaired sentences of each language to translate for an epoch", 0)
    batch_tokens: int = _flag(3000, "tokens of a batch, for each stack")
    learning_rate: float = _flag(2e-3, "the rate for the first half of the run; then it falls to zero", 1e-9, 1)
    dropout: float = _flag(0.1, "share of activations dropped in training", 0, 0.9)
    vocabulary_size: int = _flag(9000, "tokens, for both languages together")
    width: int = _flag(256, "d_model; the feed-forward is four times as wide", 1, 4096)
    heads: int = _flag(8, "attention heads in a layer")
    layers: int = _flag(3, "layers in each stack: the encoder, the decoder or both", 1, 48)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, (least, most) = getattr(self, setting.name), setting.metadata["range"]
            if not least <= value <= most:
                flag = setting.name.replace("_", "-")
                raise InputError("bad_setting", flag=flag, value=value, least=least, most=most)
        if self.width % self.heads:
            raise InputError("uneven_heads", width=self.width, heads=self.heads)
