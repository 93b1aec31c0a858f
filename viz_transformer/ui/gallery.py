"""Spot the bug: a few lines of a Transformer, one of them wrong, and what the checker measures in it."""

from pathlib import Path

import numpy as np
import streamlit as st

from ..checker.page import reach, with_code
from ..checker.puzzles import CHANGES, Puzzle, puzzle
from ..checker.report import Matrix, Picture, worded
from ..checker.writing import cell_text, noted
from ..course.grids import Grid
from ..course.scene import Panel
from ..viewer import markup
from . import board, controls, link, presenting
from .link import words

COMMAND = "viz-transformer check my_transformer.py"
_STYLE = f"<style>{(Path(__file__).parent / 'gallery.css').read_text(encoding='utf-8')}</style>"
_NUMBERS = tuple(str(number) for number in range(1, len(CHANGES) + 1))


def page() -> None:
    link.follow()
    st.html(_STYLE)
    number = int(link.choice("bug-puzzle", _NUMBERS))
    _top_row(number)
    presenting.show(lambda by: _go(min(max(number + by, 1), len(CHANGES))))
    view, broken = link.values(), puzzle(number)
    guess = next((n for n in range(1, len(broken.lines) + 1) if str(n) == view.get("bug-line")), None)
    mended = guess == broken.answer and view.get("bug-mended") == "True"

    left, right = st.columns([55, 45], gap="small")
    with left, st.container(key="bug-code", gap="xsmall"):
        st.html(markup.tag("h2", words("gallery.title_mended", line=guess) if mended else words("gallery.title")))
        _code(puzzle(number, mended=mended), guess)
    with right, st.container(key="bug-clue", gap="xsmall"):
        if mended:
            _passes(puzzle(number, mended=True))
        elif picture := broken.fault.picture:
            _clue(picture)
        _verdict(broken, guess, mended)
    with st.container(key="bug-own"):
        st.html(markup.tag("span", words("gallery.own")) + markup.tag("code", COMMAND))
    link.publish()


def _go(number: int) -> None:
    link.change(**{"bug-puzzle": number, "bug-line": None, "bug-mended": None})


def _top_row(number: int) -> None:
    count = len(CHANGES)
    labels = {n: words("gallery.numbered", number=n, count=count) for n in range(1, count + 1)}
    with controls.with_own_controls():
        st.button(words("gallery.previous"), key="previous", on_click=_go, args=(number - 1,), disabled=number == 1)
        chosen = link.labelled("bug-puzzle", number, labels, _go)
        st.selectbox(words("gallery.puzzle"), width=190, label_visibility="collapsed", **chosen)
        st.button(words("gallery.next"), key="next", on_click=_go, args=(number + 1,), disabled=number == count)


def _code(shown: Puzzle, guess: int | None) -> None:
    """Each line is an option of one radio group, so it can be chosen by pointer or by keyboard."""
    # Markdown would drop ordinary spaces at the start of a line.
    lines = {n: f"`{n:>2}  {line}`".replace(" ", "\N{NO-BREAK SPACE}") for n, line in enumerate(shown.lines, start=1)}
    chosen = link.labelled("bug-line", guess, lines, lambda n: link.change(**{"bug-line": n, "bug-mended": None}))
    st.radio(words("gallery.line"), index=None, label_visibility="collapsed", width="stretch", **chosen)


def _clue(picture: Picture) -> None:
    language = link.values()["lang"]
    st.html(markup.tag("p", words("gallery.clue")))
    row = [_panel(matrix, reach(picture), language) for matrix in (picture.found, picture.wanted)]
    board.mount("bug", [row])
    st.html(markup.note(picture.caption.said(language)))


def _panel(matrix: Matrix, reach: float, language: str) -> Panel:
    values = np.array([[cell if isinstance(cell, int | float) else 0 for cell in row] for row in matrix.cells], float)
    grid = Grid(
        matrix.title.said(language),
        values,
        [worded(row, language) for row in matrix.rows],
        [worded(column, language) for column in matrix.columns],
        matrix.look,
        texts=[[cell_text(cell, language) for cell in row] for row in matrix.cells],
        tints=values.astype(int) if matrix.look == "tokens" else None,
        extra={"shape": "", "heat": np.nan_to_num(values / reach).clip(-1, 1).round(2).tolist()},  # one scale for both
    )
    return grid.panel()


def _passes(mended: Puzzle) -> None:
    report, language = mended.report, link.values()["lang"]
    counts = {"faults": len(report.faults), "passed": len(report.passed)}
    names = "".join(markup.tag("li", name, title=text) for name, text in (noted(n, language) for n in report.passed))
    st.html(markup.tag("p", words("gallery.sound", **counts), **{"data-testid": "mended"}) + f"<ul>{names}</ul>")


def _verdict(broken: Puzzle, guess: int | None, mended: bool) -> None:
    language, fault = link.values()["lang"], broken.fault
    with st.container(key="quiz", gap="xsmall"):
        if guess != broken.answer:
            text = words("gallery.choose") if guess is None else words("gallery.wrong", guess=guess)
            st.html(markup.tag("b", text, role="status"))
            st.button(words("gallery.reveal"), key="reveal", on_click=link.change, kwargs={"bug-line": broken.answer})
            return
        heading = words("gallery.answer", line=guess, message=fault.said("message", language))
        st.html(
            markup.tag("b", heading, role="status", **{"data-kind": fault.kind})
            + markup.tag("p", fault.said("evidence", language))
            + f"<p>{with_code(fault.said('mend', language))}</p>"
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.toggle(words("gallery.mended"), **link.bound("bug-mended", mended))
            if fault.lesson:
                label = words("gallery.lesson", name=words(f"{fault.lesson}.name"))
                if st.button(label, key="to_lesson", on_click=link.change):
                    link.go_to("course", part=fault.lesson)
