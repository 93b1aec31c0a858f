"""What the page offers before anything is typed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..course.findings import TIRED, TIRED_ZH, WIDE, WIDE_ZH
from ..saved import task_of

if TYPE_CHECKING:
    from ..running.model import Model

# Sentences that suit each family of models.
SENTENCES = {
    "translator": (
        "我喜欢猫。",
        "猫追狗",
        "狗追猫",
        "我爱你",
        "我爱自然语言处理",
        TIRED_ZH,
        "I love deep learning",
        "She bought a red car yesterday.",
        TIRED,
    ),
    "encoder": (TIRED, WIDE, "I love deep learning"),
    "decoder": ("We walked to the river", TIRED, "go go go go", "I love deep learning"),
    "encoder-decoder": (TIRED, "I love deep learning"),
}
DIGITS = ("3 1 4 5 9 2 6 8", "7 7 0 2", "1 2 3 4 5 6 7 8 9 0")
_GAPS = (
    "我想喝一[MASK]咖啡。",
    "She [MASK] a new car yesterday.",
    "今天天气很[MASK]，我们去[MASK]园吧。",
    "我爱自然语言处理",
)
BY_TASK = {
    "translate": SENTENCES["translator"],
    "masked": _GAPS,
    "spans": ("我想[MASK]咖啡。", "Thank you [MASK] me to your party.", *_GAPS[1:]),
    "next": ("我今天早上喝了一杯", "I don't know what you are talking", "我爱自然语言处理"),
    "symbols": DIGITS,
}


@dataclass(frozen=True)
class Offer:
    megabytes: int
    sentences: tuple[str, ...] = ()  # that suit this model, before those of its family


OFFERS = {
    "google-bert/bert-base-uncased": Offer(442, ("The capital of France is [MASK].",)),
    "google-bert/bert-base-chinese": Offer(412, ("北京是中国的首[MASK]。", TIRED_ZH, "猫追狗", "狗追猫")),
    "openai-community/gpt2": Offer(551),
    "google-t5/t5-small": Offer(245, ("translate English to French: The black cat eats the red apple.",)),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Offer(273, ("The capital of France is",)),
}

# The head is the one that aligns words best on the development pairs; see the model card.
FIRST_VIEW = {"model": "translator", "text": "我喜欢猫。", "kind": "cross", "layer": "2", "head": "4"}


def own_sentences(name: str) -> tuple[str, ...]:
    """Those that suit a model that is known by its name, or by the task that it was saved with."""
    if name in OFFERS:
        return OFFERS[name].sentences or SENTENCES["decoder"]
    return BY_TASK.get(task_of(name) or "", ())


def sentences_for(name: str, model: Model | None) -> list[str]:
    own = own_sentences(name)
    return list(dict.fromkeys([*own, *(() if own is DIGITS else SENTENCES[model.family if model else "decoder"])]))


def first_view(name: str) -> dict[str, str]:
    """What a link leaves out."""
    if name == FIRST_VIEW["model"]:
        return FIRST_VIEW
    return {"model": name, "text": (own_sentences(name) or (FIRST_VIEW["text"],))[0]}


def partner(text: str) -> str:
    """A sentence that is worth comparing with this one, or else itself."""
    pairs = {TIRED: WIDE, TIRED_ZH: WIDE_ZH, "猫追狗": "狗追猫", "我喜欢猫。": "我喜欢狗。"}
    return (pairs | {other: one for one, other in pairs.items()}).get(text, text)


def is_preset(text: str) -> bool:
    return any(
        text in texts
        for texts in (*SENTENCES.values(), *BY_TASK.values(), *(offer.sentences for offer in OFFERS.values()))
    )
