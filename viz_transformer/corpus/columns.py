"""Which columns of a table hold the sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import regex

from ..errors import InputError

type Rows = dict[int, list[str]]  # the cells, by line number

SAMPLE = 300  # rows that decide what a column holds
HEADER_WITHIN = 10  # rows; those above it are a title

_HEADINGS = {
    "zh": r"zh|zho|cn|cmn|zh[-_]\w\w|chinese|mandarin|中文|汉语|漢語",
    "en": r"en|eng|english|英文|英语|英語",
    "text": r"texts?|sentences?|source|target|src|tgt|translation|句子|文本|例句|内容|原文|译文",
}
_HEADING = {
    kind: regex.compile(rf"(?i)(?:{names})(?:[ _]?(?:{_HEADINGS['text']}))?[:：]?") for kind, names in _HEADINGS.items()
}
_OTHER_HEADING = regex.compile(r"[\p{L}_#. ]{1,14}(?<![.])")
_HAN = regex.compile(r"\p{Han}")
_LETTER = regex.compile(r"\p{L}")
_NOT_TEXT = regex.compile(r"CC-BY.*|https?://\S+|\p{Latin}{0,4}[-_]?\d+|\\N")  # ManyThings' credit, links and ids
_LANGUAGE = regex.compile(r"eng|cmn|en|zh")  # Tatoeba names the language before each sentence


@dataclass(frozen=True)
class Corpus:
    pairs: list[tuple[str, str]]  # (Chinese, English)
    sentences: list[str]  # if it has no pairs

    @property
    def texts(self) -> list[str]:
        return [*self.sentences, *(text for pair in self.pairs for text in pair)]


def corpus_of(rows: Rows, name: str) -> Corpus:
    header, rows = _below_header(rows)
    columns = _columns(header, rows)
    if not columns:
        raise InputError("empty_file", path=name)
    [(usual, _)] = Counter(map(_filled, _sample(rows))).most_common(1)
    width = max(usual, len(header))
    # An unquoted comma in the last column has cut its sentence in two.
    cut = (line for line, cells in rows.items() if len(cells) > width and any(cells[width:]))
    if width == max(columns.values()) + 1 and (line := next(cut, 0)):
        raise InputError("several_columns", path=name, line=line)
    if {"zh", "en"} <= set(columns):
        pairs = list(zip(*(_column(rows, columns[language]) for language in ("zh", "en")), strict=True))
        if not all(map(all, pairs)):
            line = next(line for line, pair in zip(rows, pairs, strict=True) if not all(pair))
            raise InputError("half_a_pair", path=name, line=line)
        return Corpus(pairs, [])
    if len(columns) > 1:
        raise InputError("which_column", path=name, numbers=", ".join(str(i + 1) for i in sorted(columns.values())))
    [column] = columns.values()
    return Corpus([], list(filter(None, _column(rows, column))))


def is_table(rows: Rows) -> bool:
    """Whether splitting the lines this way gave columns, and not just the clauses of sentences."""
    header, rows = _below_header(rows)
    widths = Counter(map(len, rows.values()))
    if 2 * widths[1] > len(rows) or not rows:
        return len(header) > 1
    columns = _columns(header, rows)
    even = widths.most_common(1)[0][1] > 0.8 * len(rows)
    return len(header) > 1 or {"zh", "en"} <= set(columns) or (even and len(columns) == 1)


def _below_header(rows: Rows) -> tuple[list[str], Rows]:
    for number, cells in enumerate(islice(rows.values(), HEADER_WITHIN)):
        named = [cell for cell in cells if _named(cell)]
        others = [cell for cell in cells if cell and cell not in named]
        # Tatoeba's "eng" is no heading: beside it stand a number and a sentence.
        plausible = len(named) > 1 or (named and all(map(_OTHER_HEADING.fullmatch, others)))
        if plausible and not any(cell.isdecimal() for cell in others):
            return cells, dict(islice(rows.items(), number + 1, None))
    return [], rows


def _named(cell: str) -> str | None:
    return next((kind for kind, pattern in _HEADING.items() if pattern.fullmatch(cell)), None)


def _columns(header: Sequence[str], rows: Rows) -> dict[str, int]:
    """The first column that is mostly Chinese, the first that is mostly other text, and any more under a number."""
    sample = _sample(rows)

    def mostly(column: int, test: regex.Pattern[str], whole: bool = False) -> bool:
        fits = test.fullmatch if whole else test.search
        return 2 * sum(bool(fits(_cell(cells, column))) for cells in sample) > len(sample)

    everything = range(max(map(len, sample), default=0))
    candidates = [i for i, cell in enumerate(header) if _named(cell)]
    candidates = candidates or [i + 1 for i in everything[:-1] if mostly(i, _LANGUAGE, True)] or list(everything)
    columns: dict[str, int] = {}
    for i in candidates:
        if mostly(i, _LETTER) and not mostly(i, _NOT_TEXT, True):
            language = "zh" if mostly(i, _HAN) else "en"
            columns[str(i) if language in columns else language] = i
    return columns


def _sample(rows: Rows) -> list[list[str]]:
    return list(islice(rows.values(), 0, None, len(rows) // SAMPLE + 1))


def _column(rows: Rows, column: int) -> list[str]:
    return [_cell(cells, column) for cells in rows.values()]


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _filled(cells: Sequence[str]) -> int:
    return max(i for i, cell in enumerate(cells, start=1) if cell)
