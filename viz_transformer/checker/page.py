"""A report as one HTML file, with no script and nothing to fetch."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from ..errors import check_language
from ..figures.style import SERIES
from ..locales import say
from ..viewer.markup import file_start, tag
from ..whole_files import save_bytes
from .report import Finding, Matrix, Note, Picture, Report, worded
from .writing import cell_text, noted, paragraphs, summary

_STYLE = (Path(__file__).parent / "report.css").read_text(encoding="utf-8")


def save_html(report: Report, path: str | os.PathLike[str], language: str) -> None:
    page = f"{file_start(language, 'vt-report-file', report.title)}<body>{as_html(report, language)}"
    save_bytes(path, page.encode(errors="replace"))


def as_html(report: Report, language: str) -> str:
    check_language(language)
    parts = [
        tag("h1", Path(report.title).name),
        tag("p", summary(report, language), class_=f"vt-verdict vt-{'good' if report.ok else 'bad'}"),
        *(tag("p", remark.said(language), class_="vt-faint") for remark in report.remarks),
    ]
    for name, findings in (("fault", report.faults), ("question", report.questions)):
        parts += [_finding(finding, name, number, language) for number, finding in enumerate(findings, start=1)]
    notes = _notes("passed", report.passed, language) + _notes("unchecked", report.unchecked, language)
    return f'<style>{_STYLE}</style><div class="vt-report">{"".join(parts)}<div class="vt-notes">{notes}</div></div>'


def _finding(finding: Finding, name: str, number: int, language: str) -> str:
    heading = say(language, f"check.{name}", number=number)
    # The file's name is enough, and the teacher's folders are not for the learner.
    lines = "".join(
        f"<p class='vt-place'>{tag('b', f'{Path(place.file).name}:{place.line}')}{tag('code', place.code)}</p>"
        for place in finding.places
    )
    words = tag("dt", say(language, "check.evidence")) + tag("dd", finding.said("evidence", language))
    for title, text in paragraphs(finding, language, asked=name == "question"):
        words += f"{tag('dt', title)}<dd>{with_code(text)}</dd>"
    picture = _picture(finding.picture, language) if finding.picture else ""
    return (
        f'<section class="vt-{name}" data-kind="{finding.kind}">{tag("small", f"{heading} · {finding.kind}")}'
        f'{tag("h2", finding.said("message", language))}{lines}<div class="vt-body">{picture}<dl>{words}</dl></div>'
        "</section>"
    )


def with_code(text: str) -> str:
    """Advice puts its code between backticks."""
    return "".join(tag("code" if i % 2 else "span", piece) for i, piece in enumerate(text.split("`")))


def _picture(picture: Picture, language: str) -> str:
    tables = "".join(_table(matrix, reach(picture), language) for matrix in (picture.found, picture.wanted))
    return f"<figure><div>{tables}</div>{tag('figcaption', picture.caption.said(language))}</figure>"


def reach(picture: Picture) -> float:
    """The end of the colour scale that both matrices share."""
    cells = [cell for matrix in (picture.found, picture.wanted) for row in matrix.cells for cell in row]
    sizes = [abs(cell) for cell in cells if isinstance(cell, float) and abs(cell) < 1e4]
    return 1.0 if picture.found.look == "weights" else max(sizes, default=0) or 1.0


def _table(matrix: Matrix, reach: float, language: str) -> str:
    def cell(value: object) -> str:
        text = cell_text(value, language)  # type: ignore[arg-type]
        if value is None:
            return tag("td", text, class_="vt-hidden")
        if isinstance(value, float) and math.isnan(value):
            return tag("td", text, class_="vt-nan")
        if matrix.look == "tokens" and isinstance(value, int):
            return tag("td", text, style=f"background: {SERIES[value % len(SERIES)]}55")
        if not matrix.look or not isinstance(value, float):
            return tag("td", text)
        heat = min(abs(value) / reach, 1) * (1 if matrix.look == "weights" else 0.45)
        look = " ".join(["vt-heat", *["vt-negative"] * (value < 0), *["vt-dark"] * (heat > 0.6)])
        return tag("td", text, class_=look, style=f"--heat: {heat:.2f}")

    heads = "".join(tag("th", worded(column, language), scope="col") for column in matrix.columns)
    rows = "".join(
        f"<tr>{tag('th', worded(name, language), scope='row')}{''.join(map(cell, cells))}</tr>"
        for name, cells in zip(matrix.rows, matrix.cells, strict=True)
    )
    return f"<table>{tag('caption', matrix.title.said(language))}<tr><th></th>{heads}</tr>{rows}</table>"


def _notes(name: str, notes: Sequence[Note], language: str) -> str:
    items = "".join(tag("dt", title) + tag("dd", text) for title, text in (noted(note, language) for note in notes))
    return items and f'<section class="vt-{name}">{tag("h2", say(language, f"check.{name}"))}<dl>{items}</dl></section>'
