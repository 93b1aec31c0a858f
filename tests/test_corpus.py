import bz2
import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import viz_transformer as vt
from viz_transformer.corpus import read_bytes, read_file, read_pairs

PAIRS = [
    ("你好，我说。", '"Hi," I said.'),
    ("我们走吧！", "Let's go; it's late."),
    ("今天天气很好。", "It is fine today."),
]
ENGLISH = [en for _, en in PAIRS]


def as_csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def lines(form):
    return "".join(form.format(zh=zh, en=en, n=n) + "\n" for n, (zh, en) in enumerate(PAIRS)).encode()


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"{name}.txt", content)
    return data.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


@given(
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
    st.sampled_from(",;\t"),
    st.sampled_from(
        [[], [["zh", "en"]], [["My pairs, 2027"], [], ["中文", "英文"]], [["Chinese sentence", "English"]]]
    ),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
)
def test_pairs_are_read_however_a_spreadsheet_saves_them(encoding, delimiter, top, newline, swapped):
    rows = [row[::-1] if swapped else row for row in [*top, PAIRS[0], ("", ""), *PAIRS[1:], ()]]
    assert read_bytes(as_csv(rows, delimiter).replace("\r\n", newline).encode(encoding), "f").pairs == PAIRS


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
@pytest.mark.parametrize("count", [10, 300])
def test_english_keeps_its_curly_apostrophes_when_windows_saves_it_as_ansi(encoding, count):
    lines = [f"Tom {'doesn’t like' if i % 5 == 0 else 'lives in'} room {i}." for i in range(count)]
    assert read_bytes("\r\n".join(lines).encode(encoding), "f").sentences == lines


def test_big5_is_refused_with_the_cure():
    with pytest.raises(vt.InputError, match="UTF-8"):
        read_bytes("我喜歡貓。\n她昨天買了一輛紅色的車。\n謝謝你的幫助。\n".encode("big5") * 5, "f")


@pytest.mark.parametrize(
    "data",
    [
        b"zh\ten\tzh_id\n" + lines("{zh}\t{en}\t{n}"),
        lines("{n}\t{zh}\t1{n}\t{en}"),  # Tatoeba
        zipped(
            cmn=lines("{en}\t{zh}\tCC-BY 2.0 (France) Attribution: tatoeba.org #{n}"), _about=b"About"
        ),  # ManyThings
        workbook(
            [["A cover"]],
            [["Title"], [], ["id", "English", "中文"], *([n, en, zh] for n, (zh, en) in enumerate(PAIRS))],
        ),
        "中文\t拼音\t英文\n".encode() + lines("{zh}\tni hao\t{en}"),
    ],
    ids=["header", "tatoeba", "manythings", "xlsx", "pinyin"],
)
def test_pairs_are_found_among_other_columns(data):
    assert read_bytes(data, "f").pairs == PAIRS


@pytest.mark.parametrize(
    "data",
    [
        lines("{en}"),
        b"text\n" + lines("{en}"),
        bz2.compress(lines("{n}\teng\t{en}\tsomebody\t\\N")),  # Tatoeba's sentences
        as_csv([["sentence"], *zip(ENGLISH)]).encode(),
        as_csv([["id", "text", "level"], *([n, en, "easy"] for n, en in enumerate(ENGLISH))], ";").encode(),
    ],
)
def test_sentences_keep_their_commas_and_quotes(data):
    assert read_bytes(data, "f").sentences == ENGLISH


def test_a_quoted_cell_may_hold_a_line_break():
    for delimiter in ",\t":
        rows = [*PAIRS, ("很好", "Very\ngood")]
        assert read_bytes(as_csv(rows, delimiter).encode(), "f").pairs == [*PAIRS, ("很好", "Very good")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("你好\tHi\n走\tGo\n来\n".encode(), "Line 3"),
        ("你好,Hi\n走,Go, now\n来,Come\n".encode(), "Line 2.*more columns"),
        (b"zh\ten\n", "no sentences"),
        (b"", "no sentences"),
        (b"Go\tVa\nHi\tSalut\n", "columns 1, 2"),
        (b"Hi\nGo\n", "a Chinese and an English column"),
        (bytes(range(256)) * 9, "not text"),
        (zipped(a=b"x", b=b"y"), "2 text files"),
        (zipped(a=b"x")[:40], "Cannot read"),
        (workbook(PAIRS, PAIRS), "several sheets"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, data, cause):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(vt.InputError, match=cause):
        read_pairs(tmp_path / "file")


def test_too_much_is_refused_unread_also_when_it_is_packed(tmp_path):
    with open(tmp_path / "big", "wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(vt.InputError, match="200 MB"):
        read_file(tmp_path / "big")
    for packed in (zipped(a=b"a" * 1_000_001), bz2.compress(b"a" * 1_000_001)):
        with pytest.raises(vt.InputError, match="1 MB"):
            read_bytes(packed, "f", 1_000_000)
