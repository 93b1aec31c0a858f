"""A report as text for a terminal, and as plain values for JSON."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ..errors import check_language
from ..locales import say
from .cases import ASK, CASES
from .report import Finding, Matrix, Note, Phrase, Place, Report, worded

_STATEMENTS = {
    "causal": ("causal=True", "--causal"),
    "scaled": ("scaled=True", "--scaled"),
    "positions": ("positions=True", "--positions"),
    "pad_id": ("pad_id=…", "--pad-id …"),
}


def summary(report: Report, language: str) -> str:
    if report.error:
        return report.error.said(language)
    counts = {"faults": len(report.faults), "questions": len(report.questions), "passed": len(report.passed)}
    return say(language, "check.faulty" if report.faults else "check.sound", **counts)


def paragraphs(finding: Finding, language: str, *, asked: bool) -> Iterator[tuple[str, str]]:
    """What follows the picture: a heading and its text."""
    yield say(language, "check.mend"), finding.said("mend", language)
    intent = CASES[finding.case].intent
    if asked:
        text = finding.said("fine", language)
        if intent and intent != ASK:
            field, flag = _STATEMENTS[intent]
            text = say(language, "check.state", fine=text, field=field, flag=flag)
        yield say(language, "check.fine"), text
    if finding.lesson:
        yield say(language, "check.lesson"), lesson(finding.lesson, language)


def lesson(part: str, language: str) -> str:
    return say(language, "check.lesson_at", name=say(language, f"{part}.name"), part=part)


def noted(note: Note, language: str) -> tuple[str, str]:
    return say(language, f"check_names.{note.check}"), note.phrase.said(language)


def where(place: Place) -> str:
    path = Path(place.file)
    near = path.is_absolute() and path.is_relative_to(Path.cwd())
    return f"{path.relative_to(Path.cwd()) if near else place.file}:{place.line}"


def cell_text(cell: float | Phrase | str | None, language: str) -> str:
    if not isinstance(cell, float):
        return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else worded(cell, language)
    text = "NaN" if math.isnan(cell) else f"{cell:.2f}" if abs(cell) < 1000 else f"{cell:.0e}"
    return text.replace("inf", "∞").replace("e+0", "e").replace("e+", "e").replace("-0.00", "0.00").replace("-", "−")


def as_text(report: Report, language: str) -> str:
    check_language(language)
    lines = [f"{report.title}: {summary(report, language)}", *(remark.said(language) for remark in report.remarks)]
    for name, findings in (("fault", report.faults), ("question", report.questions)):
        for number, finding in enumerate(findings, start=1):
            lines += [
                "",
                f"{say(language, f'check.{name}', number=number)} [{finding.kind}] {finding.said('message', language)}",
            ]
            lines += [f"  {line}".rstrip() for line in _finding_lines(finding, language, asked=name == "question")]
    for name, notes, sign in (("passed", report.passed, "+"), ("unchecked", report.unchecked, "?")):
        if notes:
            lines += ["", say(language, f"check.{name}")]
            lines += [f"  {sign} {_headed(*noted(note, language), language)}" for note in notes]
    # A source line or an error may hold a terminal's control codes.
    return "".join(c if c == "\n" or unicodedata.category(c) != "Cc" else " " for c in "\n".join(lines))


def _headed(heading: str, text: str, language: str) -> str:
    return say(language, "check.headed", heading=heading, text=text)


def _finding_lines(finding: Finding, language: str, *, asked: bool) -> Iterator[str]:
    yield from (f"{where(place)}  {place.code}" for place in finding.places)
    yield from finding.said("evidence", language).split("\n")
    if (picture := finding.picture) and not asked:
        left, right = (_table(matrix, language) for matrix in (picture.found, picture.wanted))
        width = max(map(_width, left))
        yield from ("", picture.caption.said(language))
        yield from (f"{a}{' ' * (width - _width(a))}   │ {b}" for a, b in zip_longest(left, right, fillvalue=""))
        yield ""
    yield from (_headed(*paragraph, language) for paragraph in paragraphs(finding, language, asked=asked))


def _table(matrix: Matrix, language: str) -> list[str]:
    rows: list[Sequence[str]] = [["", *(worded(column, language) for column in matrix.columns)]]
    for name, cells in zip(matrix.rows, matrix.cells, strict=True):
        rows.append([worded(name, language), *(cell_text(cell, language) or "·" for cell in cells)])
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [" ".join(" " * (w - _width(text)) + text for text, w in zip(row, widths, strict=True)) for row in rows]
    return [matrix.title.said(language), *lines]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def as_dict(report: Report, language: str) -> dict[str, Any]:
    check_language(language)

    def notes(notes: Sequence[Note]) -> list[dict[str, str]]:
        return [{"check": note.check, "message": note.phrase.said(language)} for note in notes]

    return {
        "title": report.title,
        "ok": report.ok,
        "error": report.error and report.error.said(language),
        "faults": [_finding_dict(finding, language) for finding in report.faults],
        "questions": [_finding_dict(finding, language) for finding in report.questions],
        "passed": notes(report.passed),
        "unchecked": notes(report.unchecked),
        "remarks": [remark.said(language) for remark in report.remarks],
        "passes": report.passes,
    }


def _finding_dict(finding: Finding, language: str) -> dict[str, Any]:
    def cells(matrix: Matrix) -> list[list[object]]:
        """JSON has no NaN and no infinity."""
        return [
            [
                c if c is None or (isinstance(c, int | float) and math.isfinite(c)) else cell_text(c, language)
                for c in row
            ]
            for row in matrix.cells
        ]

    picture = finding.picture
    return {
        "kind": finding.kind,
        "file": finding.file,
        "line": finding.line,
        **{part: finding.said(part, language) for part in ("message", "evidence", "mend")},
        "lesson": finding.lesson,
        "places": [place._asdict() for place in finding.places],
        "picture": picture
        and {"caption": picture.caption.said(language), "found": cells(picture.found), "wanted": cells(picture.wanted)},
    }
