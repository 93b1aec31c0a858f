"""How each sample model is made. `viz-transformer train --like NAME` starts from one of these."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import InputError
from .settings import Settings


@dataclass(frozen=True)
class Recipe:
    task: str  # "translate", "masked", "next" or "spans"
    settings: Settings
    design: Mapping[str, Any] = field(default_factory=dict)  # fields of `Config`
    hide: tuple[float, ...] = ()  # the share of tokens in "masked" and "spans", or a range to draw it from
    repeat_chinese: int = 1  # times in an epoch of a language model, where there is less of it

    def __post_init__(self) -> None:
        if len(self.hide) > 2 or not all(0 < share <= 0.9 for share in self.hide):
            raise InputError("bad_setting", flag="hide", value=" ".join(map(str, self.hide)), least=0.01, most=0.9)
        if not 1 <= self.repeat_chinese <= 100:
            raise InputError("bad_setting", flag="repeat-chinese", value=self.repeat_chinese, least=1, most=100)

    def for_text_of(self, characters: int) -> Recipe:
        """A few passes over a short text would be over before the learning rate has even warmed up."""
        batches = characters / 3 / self.settings.batch_tokens + 1
        epochs = self.settings.epochs if self.task == "translate" else max(self.settings.epochs, int(300 / batches))
        return replace(self, settings=replace(self.settings, epochs=epochs))

    def but(self, **design: Any) -> Recipe:
        return replace(self, design={**self.design, **design})


_TINY = Settings(
    epochs=3, batch_tokens=4000, learning_rate=6e-3, dropout=0, vocabulary_size=7000, width=144, heads=6, layers=4
)
_GPT = Recipe("next", _TINY, {"norm_first": True, "activation": "gelu", "positions": "learned"})
_ROPE = _GPT.but(positions="rotary")
_MLA = _ROPE.but(latent_width=48, rotary_width=12)

RECIPES = {
    "translator": Recipe("translate", Settings()),
    # These two hide more than the usual 15 %, to get more lessons out of each pass over a short sentence.
    "tiny-bert": Recipe(
        "masked", replace(_TINY, epochs=10, learning_rate=4e-3), {"activation": "gelu", "positions": "learned"}, (0.3,)
    ),
    "tiny-t5": Recipe(
        "spans",
        replace(_TINY, epochs=7, layers=2, batch_tokens=3000),
        {"norm_first": True, "norm": "rms", "positions": "buckets"},
        (0.3,),
    ),
    # The ladder: each step changes one thing.
    "tiny-gpt": _GPT,
    "tiny-rope": _ROPE,
    "tiny-gqa": _ROPE.but(key_value_heads=2),
    "tiny-mla": _MLA,
    "tiny-moe": _MLA.but(experts=8, chosen_experts=2, feed_forward_width=112),
}
