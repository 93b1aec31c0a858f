"""Translating many sentences at once, and scoring the result."""

import unicodedata
from collections.abc import Sequence
from itertools import batched

import torch
from sacrebleu.metrics.bleu import BLEU

from ..model import Transformer, greedy_decode
from ..text.cleaning import other
from ..text.special import END, START
from ..text.vocabulary import Vocabulary
from .batches import pad

BATCH = 400


def translate_all(module: Transformer, vocabulary: Vocabulary, texts: Sequence[str], language: str) -> list[str]:
    """Greedy translations of `texts`, which are in `language`."""
    device, limit = module.embedding.weight.device, module.config.max_tokens
    sources = [vocabulary.read(text, language, finish=True).ids[:limit] for text in texts]
    by_length = sorted((i for i, ids in enumerate(sources) if ids), key=lambda i: len(sources[i]))
    translations = [""] * len(texts)
    for chosen in batched(by_length, BATCH, strict=False):
        source = pad([sources[i] for i in chosen], device)
        start = torch.full((len(chosen), 1), START[other(language)], device=device)
        written = greedy_decode(module, source, start, END, module.config.steps_for(source.size(1)))
        for i, ids in zip(chosen, written, strict=True):
            translations[i] = vocabulary.write(ids, other(language))
    return translations


def bleu(translations: Sequence[str], references: Sequence[str], language: str) -> float:
    """sacreBLEU with both sides NFKC and lower-cased; `language` is that of the references."""
    ours, theirs = ([unicodedata.normalize("NFKC", text) for text in side] for side in (translations, references))
    return BLEU(lowercase=True, tokenize="zh" if language == "zh" else "13a").corpus_score(ours, [theirs]).score


def bleu_both_ways(module: Transformer, vocabulary: Vocabulary, pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    chinese, english = zip(*pairs, strict=True)
    return {
        "zh→en": bleu(translate_all(module, vocabulary, chinese, "zh"), english, "en"),
        "en→zh": bleu(translate_all(module, vocabulary, english, "en"), chinese, "zh"),
    }
