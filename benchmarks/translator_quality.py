"""The figures in the translator's model card.

python -m benchmarks.translator_quality DATA_FOLDER [--model translator]
"""

import argparse
from pathlib import Path

import numpy as np

import viz_transformer as vt
from viz_transformer.corpus import read_pairs
from viz_transformer.training.evaluation import bleu_both_ways

from .classroom import SENTENCES, is_right, variants

# Common words with one plain translation. The list is model-written, and training never sees it.
WORDS = {
    "tom": "汤姆", "mary": "玛丽", "book": "书", "dog": "狗", "cat": "猫", "water": "水", "money": "钱",
    "school": "学校",
    "teacher": "老师", "doctor": "医生", "friend": "朋友", "today": "今天", "tomorrow": "明天", "yesterday": "昨天",
    "french": "法语", "english": "英语", "japan": "日本", "boston": "波士顿", "father": "父亲", "mother": "母亲",
    "room": "房间", "coffee": "咖啡", "music": "音乐", "know": "知道", "like": "喜欢", "need": "需要", "buy": "买",
    "eat": "吃", "why": "为什么", "problem": "问题",
}  # fmt: skip


def places(tokens, word):
    """The positions of a word's tokens, if it is there exactly once."""
    parts = [word] if word.isascii() else list(word)
    found = [i for i in range(len(tokens)) if tokens[i : i + len(parts)] == parts]
    return range(found[0], found[0] + len(parts)) if len(found) == 1 else None


def alignment(model, pairs, into):
    """(case, cross head): does the largest weight of the row that predicts a word fall on its source word?"""
    hits = []
    for zh, en in pairs:
        words = [(a, b) if into == "en" else (b, a) for b, a in WORDS.items() if a in zh and b in en.lower()]
        if not words:
            continue
        heads = model.trace(*((zh, en) if into == "en" else (en, zh))).heads("cross")
        for source, target in words:
            keys, rows = places(heads[0].key_tokens, source), places(heads[0].predicted_tokens, target)
            if keys and rows:
                hits.append([head.weights[rows[0]].argmax() in keys for head in heads])
    return np.array(hits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="translator")
    options = parser.parse_args()
    model = vt.load(options.model)
    dev, test = (read_pairs(options.data / f"pairs_{name}.tsv") for name in ("dev", "test"))

    for direction, score in bleu_both_ways(model.module, model.vocabulary, test).items():
        print(f"test BLEU {direction}: {score:.1f}")

    for into in ("en", "zh"):
        on_dev, on_test = alignment(model, dev, into), alignment(model, test, into)
        best = on_dev.mean(axis=0).argmax()
        layer, head = divmod(best, model.module.config.heads)
        print(
            f"alignment into {into}: layer {layer}, head {head} is best on dev "
            f"({on_dev[:, best].mean():.1%} of {len(on_dev)}); "
            f"on test {on_test[:, best].mean():.1%} of {len(on_test)}, "
            f"median head {np.median(on_test.mean(axis=0)):.1%}"
        )

    for name, cases in {"classroom sentences": SENTENCES, **variants()}.items():
        wrong = [(text, got) for text, pattern in cases if not is_right(got := model.translate(text), pattern)]
        print(f"{name}: {len(cases) - len(wrong)} of {len(cases)}", *(f"\n    {text} → {got}" for text, got in wrong))


if __name__ == "__main__":
    main()
