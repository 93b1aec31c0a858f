"""Single words with their translations, found in the pairs.

People try a translator on one word, and sentence pairs have almost none. Without these, the model
answers by repeating itself.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import regex

from ..text.cleaning import clean

RAREST = 4  # pairs that both must be in
SAMPLE = 200  # of a word's pairs that are looked at
AGREEMENT = 0.35  # Dice's coefficient: 1 if the two always occur together

_WORD = regex.compile(r"(?<!')\b[a-z]+\b(?!')")
_PHRASES = [regex.compile(rf"\p{{Han}}{{{length}}}") for length in range(1, 5)]


def glossary(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """(Chinese, English): for each English word, the run of characters that best keeps it company."""
    everywhere: Counter[str] = Counter()
    beside: defaultdict[str, list[list[str]]] = defaultdict(list)
    for zh, en in pairs:
        text = clean(zh, "zh")
        phrases = sorted({phrase for pattern in _PHRASES for phrase in pattern.findall(text, overlapped=True)})
        everywhere.update(phrases)
        for word in set(_WORD.findall(clean(en, "en").lower())):
            beside[word].append(phrases)

    entries = []
    for word, sentences in sorted(beside.items()):
        sample = sentences[:: -(-len(sentences) // SAMPLE)]
        together = Counter(phrase for phrases in sample for phrase in phrases)
        weight = 2 * len(sentences) / len(sample)
        agreements = [
            (weight * count / (len(sentences) + everywhere[phrase]), len(phrase), phrase)
            for phrase, count in together.items()
            if count >= RAREST
        ]
        agreement, _, phrase = max(agreements, default=(0, 0, ""))  # of equals, the longest: 蜘蛛, not 蜘
        if agreement >= AGREEMENT:
            entries.append((phrase, word))
    return entries
