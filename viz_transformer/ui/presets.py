"""What the page offers before anything is typed."""

from dataclasses import dataclass

from ..course.findings import TIRED, TIRED_ZH, WIDE, WIDE_ZH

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


def sentences_for(name: str, family: str | None) -> tuple[str, ...]:
    own = OFFERS[name].sentences if name in OFFERS else ()
    return (*own, *SENTENCES[family or "decoder"])


def first_view(name: str | None) -> dict[str, str]:
    """What a link leaves out."""
    return {"model": name, "text": sentences_for(name, None)[0]} if name in OFFERS else FIRST_VIEW


def partner(text: str) -> str:
    """A sentence that is worth comparing with this one, or else itself."""
    pairs = {TIRED: WIDE, TIRED_ZH: WIDE_ZH, "猫追狗": "狗追猫", "我喜欢猫。": "我喜欢狗。"}
    return (pairs | {other: one for one, other in pairs.items()}).get(text, text)


def is_preset(text: str) -> bool:
    return any(text in texts for texts in (*SENTENCES.values(), *(offer.sentences for offer in OFFERS.values())))
