"""Reading training text: tab-separated UTF-8 files, as Tatoeba and ManyThings give them out."""

from collections import Counter
from pathlib import Path

import regex

from ..errors import InputError

MAX_BYTES = 200_000_000

_HAN = regex.compile(r"\p{Han}")
_LATIN = regex.compile(r"\p{Latin}")
_HEADINGS = {"zh", "en", "text", "chinese", "english", "sentence", "中文", "英文", "英语", "句子"}


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """(Chinese, English) from the first column that is mostly in each. Other columns are ignored."""
    rows = _rows(path)
    chinese = _column(list(rows.values()), _HAN)
    english = _column(list(rows.values()), _LATIN, but=chinese)
    if chinese is None or english is None:
        raise InputError("no_pair_columns", path=path)
    [(usual, _)] = Counter(map(len, rows.values())).most_common(1)
    for line, cells in rows.items():
        if len(cells) != usual and any(cell.startswith('"') and cell.count('"') % 2 for cell in cells):
            raise InputError("broken_cell", path=path, line=line)
        if len(cells) <= max(chinese, english) or not (cells[chinese] and cells[english]):
            raise InputError("half_a_pair", path=path, line=line)
    return [(cells[chinese], cells[english]) for cells in rows.values()]


def read_sentences(path: Path) -> list[str]:
    """One sentence on each line."""
    rows = _rows(path)
    for line, cells in rows.items():
        if any(cells[1:]):
            raise InputError("several_columns", path=path, line=line)
    return [cells[0] for cells in rows.values()]


def _rows(path: Path) -> dict[int, list[str]]:
    """The cells by line number, without blank lines, the header, or a title above the header."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError("file_too_large", path=path, limit=MAX_BYTES // 1_000_000)
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("not_utf8", path=path) from error
    except OSError as error:
        raise InputError("unreadable_file", path=path, cause=error.strerror) from error
    lines = enumerate(text.split("\n"), start=1)
    rows = [(number, [_unquoted(cell.strip()) for cell in line.split("\t")]) for number, line in lines if line.strip()]
    headers = [i for i, (_, cells) in enumerate(rows[:10]) if _is_header(cells)]
    rows = rows[headers[0] + 1 :] if headers else rows
    if not rows:
        raise InputError("empty_file", path=path)
    return dict(rows)


def _is_header(cells: list[str]) -> bool:
    named = [cell.lower() in _HEADINGS for cell in cells if cell]
    return sum(named) >= min(2, len(named))


def _unquoted(cell: str) -> str:
    """Undo a spreadsheet's quoting. A quote that only opens the cell is part of the sentence."""
    if regex.fullmatch(r'"(?:[^"]|"")*"', cell):
        return cell[1:-1].replace('""', '"')
    return cell


def _column(rows: list[list[str]], script: regex.Pattern[str], but: int | None = None) -> int | None:
    counts = Counter(i for cells in rows for i, cell in enumerate(cells) if i != but and script.search(cell))
    return min((i for i, count in counts.items() if count > len(rows) / 2), default=None)
