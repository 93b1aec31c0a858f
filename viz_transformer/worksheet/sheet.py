"""Exercises as HTML pages. A sheet and its key are the same layout, with the answers left out or filled in."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from ..arithmetic import Array
from ..errors import check_language
from ..locales import say
from ..viewer.markup import tag
from .exercise import LARGEST_SCORE, Exercise, WorkedHead

STYLE = (Path(__file__).parent / "sheet.css").read_text(encoding="utf-8")


def document(exercises: Iterable[Exercise], language: str, *, key: bool, seed: int) -> str:
    check_language(language)
    title = tag("title", say(language, "worksheet.key" if key else "worksheet.sheet"))
    style = f"<style>@page {{ size: A4; margin: 0; }} body {{ margin: 0; }}{STYLE}</style>"
    body = "".join(pages(exercise, language, key=key, seed=seed) for exercise in exercises)
    return f'<!doctype html><html lang="{language}"><meta charset="utf-8">{title}{style}<body>{body}'


def pages(exercise: Exercise, language: str, *, key: bool, seed: int) -> str:
    """One for each head."""
    words = partial(say, language)
    title = words("worksheet.key" if key else "worksheet.sheet")
    written = []
    for number, head in enumerate(exercise.heads):
        several = len(exercise.heads) > 1
        about = [
            words("worksheet.variant", number=exercise.number, seed=seed),
            *[words("figure.head_n", n=number)] * several,
        ]
        name = "" if key else words("worksheet.name")
        top = f"<header>{tag('h2', title)}{tag('span', ' · '.join(about))}{tag('span', name)}</header>"
        steps = _steps(exercise, head, words, key, last=several and head is exercise.heads[-1])
        written.append(f'<section class="vt-sheet" style="--rows: {len(exercise.tokens)}">{top}{steps}</section>')
    return "".join(written)


def _steps(exercise: Exercise, head: WorkedHead, words: Callable[..., str], key: bool, *, last: bool) -> str:
    tokens = exercise.tokens

    def answer(name: str, title: str, *, rows: bool = False, columns: bool = False) -> str:
        return _table(
            title, head.answers[name], tokens if rows else (), tokens if columns else (), filled=key, name=name
        )

    given = [
        _table("X", exercise.x, tokens, name="x"),
        *(_table(f"W_{r.upper()}", w, name=f"w_{r}") for r, w in head.given.items()),
    ]
    scores = [answer("scores", "Q·Kᵀ", rows=True, columns=True), answer("scaled", "÷ √4", columns=True)]
    scores += [answer("masked", words("worksheet.masked"), columns=True)] * exercise.masked
    softmax = [answer("powers", "eˢ", rows=True, columns=True), answer("totals", words("worksheet.total"))]
    output = [answer("output", words("worksheet.output"), rows=True)]
    if last:
        output += [
            _table(words("worksheet.joined"), exercise.joined, filled=key, name="joined"),
            _table("W_O", exercise.w_o, name="w_o"),
        ]
        output.append(_table(words("worksheet.result"), exercise.joined @ exercise.w_o, filled=key, name="result"))
    powers = "　".join(f"e<sup>{n / 2:g}</sup> = {math.exp(n / 2):.2f}" for n in range(LARGEST_SCORE + 1))
    steps = [
        ("given", given),
        ("project", [answer(role, f"{role.upper()} = X·W_{role.upper()}", rows=role == "q") for role in "qkv"]),
        ("score_and_mask" if exercise.masked else "score", scores),
        (
            "softmax",
            [*softmax, answer("weights", words("worksheet.weights"), columns=True), f"<small>{powers}</small>"],
        ),
        ("mix_and_join" if last else "mix", output),
    ]
    body = "".join(
        f"<li>{tag('p', words(f'worksheet.{name}'))}<div>{''.join(tables)}</div></li>" for name, tables in steps
    )
    return f"<ol>{body}</ol>{tag('footer', words('worksheet.rounding' if key else 'worksheet.digits'))}"


def _table(
    title: str, values: Array, rows: Sequence[str] = (), columns: Sequence[str] = (), *, filled: bool = True, name: str
) -> str:
    def cell(value: float) -> str:
        text = "−∞" if value == -math.inf else f"{value:g}" if 2 * value == int(2 * value) else f"{value:.2f}"
        return f"<td>{text if filled else ''}</td>"

    top = (
        "<tr>"
        + '<td class="vt-corner"></td>' * bool(rows)
        + "".join(tag("th", token, scope="col") for token in columns)
        + "</tr>"
    )
    body = "".join(
        f"<tr>{tag('th', rows[i]) if rows else ''}{''.join(map(cell, row))}</tr>"
        for i, row in enumerate(values.tolist())
    )
    return f'<table data-matrix="{name}">{tag("caption", title)}{top * bool(columns)}{body}</table>'
