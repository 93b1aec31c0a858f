"""The figures in the cards of the tiny models, each beside the n-gram baseline.

python -m benchmarks.language_quality DATA [MODEL ...]
"""

import random
import sys
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import viz_transformer as vt
from viz_transformer.corpus import read_pairs, read_sentences
from viz_transformer.model import greedy_decode
from viz_transformer.text.cleaning import language_of
from viz_transformer.text.objectives import next_token, without_spans
from viz_transformer.text.special import BEGIN, CLS, END, MASK, SENTINELS, SEP
from viz_transformer.training.batches import pad
from viz_transformer.training.learner import token_losses

from .ngrams import NGrams


def gaps(sentences, lengths):
    """Two gaps in each sentence, the same for every model."""
    rng = random.Random(0)
    for ids in sentences * 2:
        length = min(rng.choice(lengths), len(ids))
        first = rng.randrange(len(ids) - length + 1)
        yield ids[:first], ids[first : first + length], ids[first + length :]


def perplexity(module, baseline, sentences):
    ours = token_losses(module, [next_token(ids) for ids in sentences]).mean().exp().item()
    return ours, np.exp(np.concatenate([baseline.losses(ids) for ids in sentences]).mean())


def masked_accuracy(module, baseline, sentences):
    cases = list(gaps(sentences, [1]))
    ids = pad([[CLS, *before, MASK, *after, SEP] for before, _, after in cases])
    return shares(module.predict(module.states(ids)[ids == MASK]).argmax(-1)[:, None].tolist(), baseline, cases, [1])


def masked_perplexity(module, baseline, sentences):
    cases = list(gaps(sentences, [1]))[: len(sentences)]
    ids, wanted = pad([[CLS, *a, MASK, *b, SEP] for a, _, b in cases]), torch.tensor([span[0] for _, span, _ in cases])
    ours = torch.nn.functional.cross_entropy(module.predict(module.states(ids)[ids == MASK]), wanted).exp().item()
    return ours, np.exp(np.mean([baseline.gap_loss(before, span[0], after) for before, span, after in cases]))


def span_accuracy(module, baseline, sentences):
    cases = list(gaps(sentences, [1, 2, 3]))
    sources = [
        without_spans(a + b + c, [False] * len(a) + [True] * len(b) + [False] * len(c)).source for a, b, c in cases
    ]
    written = greedy_decode(module, pad(sources), torch.tensor([[BEGIN, SENTINELS[0]]] * len(cases)), END, 6)
    return shares([ids[:-1] for ids in written], baseline, cases, [1, 2, 3])


def shares(ours, baseline, cases, lengths):
    theirs = [baseline.fill(before, after, lengths) for before, _, after in cases]
    return [
        100 * np.mean([guess == case[1] for guess, case in zip(each, cases, strict=True)]) for each in (ours, theirs)
    ]


def clearest_heads(model, texts):
    scores = pd.concat(vt.head_scores(model.trace(text)) for text in texts)
    means = scores.groupby(["kind", "layer", "head"])[["previous", "next", "self", "first", "punctuation"]].mean()
    return ", ".join(f"{name} {'/'.join(map(str, means[name].idxmax()))} {means[name].max():.2f}" for name in means)


@torch.inference_mode()
def main(data, *names):
    data = Path(data)
    texts = dict.fromkeys(text for side in ("en", "zh") for text in read_sentences(data / f"sentences_{side}.tsv"))
    test = dict(zip(("zh", "en"), zip(*read_pairs(data / "pairs_test.tsv"), strict=True), strict=True))
    vocabularies = {}

    @cache
    def baseline_for(tokens):
        vocabulary = vocabularies[tokens]
        sides = {side: [text for text in texts if language_of(text) == side] for side in test}
        return NGrams([ids for side in sides for ids in vocabulary.ids(sides[side], side)], len(vocabulary))

    for name in names or [name for name in vt.samples() if name != "translator"]:
        model = vt.load(name)
        tokens = model.vocabulary.tokenizer.to_str()
        vocabularies[tokens] = model.vocabulary
        measures = {"next": [perplexity], "masked": [masked_perplexity, masked_accuracy], "spans": [span_accuracy]}
        print(f"{name}: {sum(p.numel() for p in model.module.parameters()):,} parameters")
        for measure, (side, sentences) in product(measures[model.stored.task], test.items()):
            ours, theirs = measure(model.module, baseline_for(tokens), model.vocabulary.ids(sentences, side))
            print(f"  {side} {measure.__name__}: {ours:.1f}, n-grams {theirs:.1f}")
        print(" ", clearest_heads(model, test["zh"][:50] + test["en"][:50]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
