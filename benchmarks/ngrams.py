"""The baseline of the language-model samples: an interpolated Kneser-Ney 4-gram model on the same tokens."""

from collections import Counter

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from viz_transformer.text.special import BEGIN, END

ORDER = 4
DISCOUNT = 0.8
LEAD = [BEGIN] * (ORDER - 1)


class NGrams:
    def __init__(self, sentences, size):
        self.size = size
        self.text = np.array([token for ids in sentences for token in (*LEAD, *ids, END)])
        grams = sliding_window_view(self.text, ORDER)
        keys = self._keys(grams[grams[:, -1] != BEGIN])
        self.tables = {}
        for order in range(ORDER, 0, -1):
            keys, counts = np.unique(keys, return_counts=True)
            contexts, first, kinds = np.unique(keys // size, return_index=True, return_counts=True)
            self.tables[order] = keys, counts, contexts, np.add.reduceat(counts, first), kinds
            keys = keys % size ** (order - 1)  # a shorter gram counts the different tokens that it has followed
        self.by_token = np.argsort(self.text, kind="stable")
        self.starts = np.searchsorted(self.text[self.by_token], np.arange(size + 1))

    def _keys(self, grams):
        return grams @ self.size ** np.arange(grams.shape[-1] - 1, -1, -1)

    def chances(self, grams):
        """Of each gram's last token, after the others."""
        whole, chance = self._keys(grams), 1 / self.size
        for order in range(1, ORDER + 1):
            keys, counts, contexts, totals, kinds = self.tables[order]
            wanted = whole % self.size**order
            at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            count = np.where(keys[at] == wanted, counts[at] - DISCOUNT, 0)
            at = np.searchsorted(contexts, wanted // self.size).clip(max=len(contexts) - 1)
            seen = contexts[at] == wanted // self.size
            chance = np.where(seen, (count + DISCOUNT * kinds[at] * chance) / totals[at], chance)
        return chance

    def losses(self, ids):
        return -np.log(self.chances(sliding_window_view(np.array([*LEAD, *ids, END]), ORDER)))

    def gap_loss(self, before, token, after):
        """-ln p of one hidden token, among all that could stand there."""
        rows = np.tile([*[*LEAD, *before][1 - ORDER :], 0, *[*after, END][: ORDER - 1]], (self.size, 1))
        rows[:, ORDER - 1] = np.arange(self.size)
        chances = self.chances(sliding_window_view(rows, ORDER, axis=1).swapaxes(0, 1)).prod(axis=0)
        return -np.log(chances[token] / chances.sum())

    def fill(self, before, after, lengths):
        """The span that makes the whole sentence likeliest, so both sides of the gap count."""
        left, right = [*LEAD, *before][1 - ORDER :], [*after, END][: ORDER - 1]
        best = []
        for length in lengths:
            spans = self._spans(left[-1], right[0], length)
            rows = np.array([[*left, *span, *right] for span in spans])
            scores = np.log(self.chances(sliding_window_view(rows, ORDER, axis=1))).sum(axis=1)
            best.append((scores.max(), list(spans[scores.argmax()])))
        return max(best)[1]

    def _spans(self, left, right, length):
        """Those that most often stand between the two neighbours in training, and beside either."""

        def places(token):
            return self.by_token[self.starts[token] : self.starts[token + 1]]

        def commonest(firsts, count):
            rows = self.text.take(firsts[:: len(firsts) // 3000 + 1, None] + np.arange(length), mode="clip")
            rows = rows[~np.isin(rows, (BEGIN, END)).any(axis=1)]
            return [span for span, _ in Counter(map(tuple, rows.tolist())).most_common(count)]

        following = places(left) + 1
        between = following[self.text.take(following + length, mode="clip") == right]
        found = commonest(between, 500) + commonest(following, 100) + commonest(places(right) - length, 100)
        return found or [(right,) * length]
