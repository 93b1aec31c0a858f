"""One spelling for the many ways in which people type the same sentence."""

import unicodedata
from functools import cache

import regex
from opencc import OpenCC

STOPS = {"en": ".", "zh": "。"}

_HAN = regex.compile(r"\p{Han}")
_WORD = regex.compile(r"\p{Latin}+")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cs}\p{Variation_Selector}]|(?!\s)\p{Cc}")
_APOSTROPHES = str.maketrans("‘’ʼ´`", "'''''")
_ENGLISH_MARKS = str.maketrans("。、“”「」『』–—", '.,""""""--')
_CHINESE_MARKS = str.maketrans(",?!:;()「」『』", "，？！：；（）“”“”")
_CHINESE_MARK = regex.compile(r"[?!;()「」『』]|(?<!\d)[,:]|[,:](?!\d)")  # 1,000 and 3:30 keep theirs
_CHINESE_STOP = regex.compile(r"(?<=\p{Han} ?)\.(?!\.)|(?<!\.)\.$")
_QUOTED = regex.compile(r'"([^"]*)"')
_SPACE_BY_CHINESE = regex.compile(r"(?<=[\p{Han}，。？！：；、（）“”]) | (?=[\p{Han}，。？！：；、（）“”])")
_FINISHED = regex.compile(r"""[.。?？!！,，;；:：]["'”)） ]*$""")


def language_of(text: str) -> str:
    """Chinese if Han characters are at least as many as Latin words, as in 我用GPU; else English."""
    text = unicodedata.normalize("NFKC", text)
    han = len(_HAN.findall(text))
    return "zh" if han and han >= len(_WORD.findall(text)) else "en"


def other(language: str) -> str:
    return "en" if language == "zh" else "zh"


def clean(text: str, language: str) -> str:
    """Plain letter forms, single spaces, Simplified characters and the language's own punctuation."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).translate(_APOSTROPHES))
    text = " ".join(text.split())
    if language == "en":
        return text.translate(_ENGLISH_MARKS)
    text = _CHINESE_MARK.sub(lambda mark: mark[0].translate(_CHINESE_MARKS), text)
    text = _QUOTED.sub(r"“\1”", _CHINESE_STOP.sub("。", text))
    return str(_simplifier().convert(_SPACE_BY_CHINESE.sub("", text)))


def is_finished(text: str) -> bool:
    """Whether cleaned text already ends in a mark, and so needs no full stop."""
    return _FINISHED.search(text) is not None


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")
