"""From a file's bytes to its rows: TXT, CSV, TSV or xlsx, alone or in the archive that it was downloaded in."""

import bz2
import csv
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, pairwise

import charset_normalizer
import regex

from ..errors import InputError
from .columns import SAMPLE, Rows, is_table

MAX_BYTES = 200_000_000
# Not Big5: English in GBK, with its curly apostrophes, would pass for that.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]


def check_size(size: int, name: str, limit: int) -> None:
    if size > limit:
        raise InputError("file_too_large", path=name, limit=limit // 1_000_000)


def rows_of(data: bytes, name: str, limit: int) -> Rows:
    """`limit` holds for the file, and for what it unpacks to."""
    check_size(len(data), name, limit)
    if data.startswith(b"PK\x03\x04"):
        with _unpacking(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(entry.file_size for entry in archive.infolist()), name, limit)
            if "xl/workbook.xml" in archive.namelist():
                return _sheet_rows(data, name)
            # ManyThings packs an _about.txt beside its pairs.
            texts = [
                inner for inner in archive.namelist() if regex.search(r"(?i)(^|/)[^_./][^/]*\.(txt|[ct]sv)$", inner)
            ]
            if len(texts) != 1:
                raise InputError("one_text_in_zip", path=name, count=len(texts))
            data = archive.read(texts[0])
    elif regex.match(rb"BZh\d1AY", data):
        with _unpacking(name), bz2.open(io.BytesIO(data)) as archive_file:
            data = archive_file.read(limit + 1)
        check_size(len(data), name, limit)
    text = str(charset_normalizer.from_bytes(data, steps=16, chunk_size=1024, cp_isolation=ENCODINGS).best() or "\0")
    if data and "\0" in text:
        raise InputError("not_a_text_file", path=name)
    return _text_rows(
        text.rstrip("\x1a").replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").split("\n"), name
    )


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        KeyError,
        ValueError,
        SyntaxError,
        RuntimeError,
    ) as error:
        raise InputError("unreadable_file", path=name, cause=str(error)[:200]) from error


def _sheet_rows(data: bytes, name: str) -> Rows:
    """Of the one sheet that holds the text. A cover or a note beside it is far shorter."""
    import openpyxl

    sheets = {}
    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs write the wrong ones
        cells = ([str("" if cell is None else cell) for cell in row] for row in sheet.iter_rows(values_only=True))
        sheets[sheet.title] = _tidy(enumerate(cells, start=1))
    longest = max(sheets.values(), key=len)
    if len(rivals := [title for title, rows in sheets.items() if rows and 2 * len(rows) > len(longest)]) > 1:
        raise InputError("several_sheets", path=name, sheets=", ".join(rivals))
    return longest


def _text_rows(lines: list[str], name: str) -> Rows:
    """Sentences have commas of their own, so a line is split only if that gives a table."""
    if regex.fullmatch(r'"?sep=."?', lines[0]):  # Excel's hint
        lines[0] = ""
    head = list(islice((line for line in lines if line.strip()), SAMPLE))
    if 2 * sum("\t" in line.strip() for line in head) <= len(head):
        for delimiter in ";,|":
            sample = _tidy(
                enumerate(csv.reader((line[:5000] for line in head), delimiter=delimiter, skipinitialspace=True))
            )
            if is_table(sample):
                return _csv_rows(lines, delimiter, name)
    # Not by the rules of CSV: Tatoeba does not quote, and a sentence may begin with a quotation mark.
    rows = _tidy((number, list(map(_unquoted, line.split("\t")))) for number, line in enumerate(lines, start=1))
    return _rejoined(rows, lines, name)


def _csv_rows(lines: list[str], delimiter: str, name: str) -> Rows:
    reader = csv.reader((line + " " for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if reader.line_num - line > 20:
                raise InputError("broken_cell", path=name, line=line)
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError("broken_cell", path=name, line=line) from error
    return _tidy(iter(rows))


def _rejoined(rows: Rows, lines: list[str], name: str) -> Rows:
    """A spreadsheet quotes a cell that holds a tab or a line break. If that happened, it wrote the whole file."""
    opens, closes = (regex.compile(pattern) for pattern in (r'"(?:[^"]|"")*', r'(?:[^"]|"")*"'))
    quoted = [cell for cells in rows.values() for cell in cells if '"' in cell]
    if any(opens.fullmatch(one) and closes.fullmatch(other) for one, other in pairwise(quoted)):
        widths = {len(cells) for cells in rows.values()}
        if len(widths) > 1 or name.lower().endswith(".csv"):
            return _csv_rows(lines, "\t", name)
    return rows


def _tidy(rows: Iterator[tuple[int, list[str]]]) -> Rows:
    """Single spaces, and no blank rows."""
    spaced = ((number, [" ".join(cell.split()) for cell in cells]) for number, cells in rows)
    return {number: cells for number, cells in spaced if any(cells)}


def _unquoted(cell: str) -> str:
    """Undo a spreadsheet's quoting. A quote that only opens the cell is part of the sentence."""
    if '"' in cell and regex.fullmatch(r'"(?:[^"]|"")*"', cell := cell.strip()):
        return cell[1:-1].replace('""', '"')
    return cell
