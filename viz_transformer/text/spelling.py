"""Lower-case tokens back into a sentence, with its spaces and capitals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import regex

PIECE = "##"  # begins a token that continues the word before it

_WORD = regex.compile(r"(?<![<\p{Latin}])\p{Latin}+")  # but not the x of a sentinel
_ENGLISH_GAP = regex.compile(
    r" (?=[.,?!:;%)\]/-]|'(?:s|m|re|ve|ll|d|clock)\b)|(?<=[$(\[/-]) |(?<=\d [:.]) (?=\d)|(?<=\d ,) (?=\d{3}\b)"
    r"|(?<=\b\p{Latin} \.) (?=\p{Latin} \.)|(?<=s) (?=' )"
)
_CHINESE_GAP = regex.compile(r"(?<![\p{Latin}\d]) | (?![\p{Latin}\d])")
_QUOTED = regex.compile(r'" ([^"]*?) ?"')
_SENTENCE_START = regex.compile(r'(?<=^"?|(?<!\.\p{Latin})[.?!]"? "?|[,:] ")\p{Ll}')


def spell(tokens: Iterable[str], language: str, capitals: Mapping[str, str]) -> str:
    text = " ".join(tokens).replace(f" {PIECE}", "").removeprefix(PIECE)
    if language == "zh":
        return _restore_capitals(_CHINESE_GAP.sub("", text), capitals)
    text = _restore_capitals(_QUOTED.sub(r'"\1"', _ENGLISH_GAP.sub("", text)), capitals)
    return _SENTENCE_START.sub(lambda letter: letter[0].upper(), text)


def learn_capitals(sentences: Iterable[str]) -> dict[str, str]:
    """The words (Tom, TV) and word pairs (New York) that mostly have capitals inside a sentence."""
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for clause in regex.split(r'[.?!"]', sentence):
            words = _WORD.findall(clause)[1:]  # the first word has a capital whatever it is
            # The "in New" of "in New York" says nothing about "in new shoes".
            triples = zip(words, words[1:], [*words[2:], ""], strict=False)
            couples = [f"{one} {two}" for one, two, three in triples if not (one.islower() and three.istitle())]
            for form in [*words, *couples]:
                forms[form.lower()][form] += 1
    usual = {lower: seen.most_common(1)[0][0] for lower, seen in sorted(forms.items()) if seen.total() >= 3}
    single = {lower: form for lower, form in usual.items() if " " not in lower and form != lower}
    pairs = {
        lower: form
        for lower, form in usual.items()
        if " " in lower and form != " ".join(single.get(word, word) for word in lower.split()) and form != lower
    }
    return single | pairs


def _restore_capitals(text: str, capitals: Mapping[str, str]) -> str:
    text = _WORD.sub(lambda word: capitals.get(word[0], word[0]), text)
    for pair in regex.finditer(r"\b\p{Latin}+ \p{Latin}+", text, overlapped=True):
        text = text[: pair.start()] + capitals.get(pair[0].lower(), text[slice(*pair.span())]) + text[pair.end() :]
    return text
