"""Change the run: the switches, the output before and after, and the heads to turn off."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from .. import InputError, Trace, WhatIf
from ..course.head_grids import head_grids
from ..running.sweep import Sweep
from ..tables import numbered
from ..viewer import markup, outcome
from ..what_if import LARGEST_SCALE
from . import board, link, switches
from .attention import plain_view
from .link import words
from .runs import Run


def show(run: Run) -> None:
    before, after = replace(run, what_if=WhatIf()).trace(), run.trace()
    left, middle, right = st.columns([27, 29, 44], gap="small")
    with left, st.container(key="switches", gap="xsmall"):
        _switches(run)
        blocking = partial(_blocking, run.what_if, after)
        link.popover("block", words("what_if.block"), blocking, lit=bool(run.what_if.blocked), width="stretch")
        st.button(words("what_if.reset"), on_click=link.change, kwargs=switches.NONE, disabled=not run.what_if)
    middle.html(outcome.as_html(before, after, link.values()["lang"]))
    with right, st.container(key="heads", gap="xsmall"):
        st.html(markup.heading(words("what_if.heads")))
        controls = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        grids = st.container()
        with controls:
            sweep = _sweep(run)
        with grids:
            panels = head_grids(before, run.what_if, sweep, link.values()["lang"])
            rows = [[panel] for panel in panels]
            board.mount("what_if", rows, lambda changes: _toggled(run.what_if, changes), words("what_if.heads_hint"))


def _set(**changes: Any) -> None:
    link.change(**switches.as_link(replace(switches.from_link(link.values()), **changes)))


def _why_not(run: Run, **change: Any) -> str:
    try:
        run.model.check(WhatIf(**change))
    except InputError as error:
        return error.message(link.values()["lang"])
    return ""


def _switches(run: Run) -> None:
    def switch(name: str, on: bool, change: Mapping[str, Any], undone: Any) -> None:
        [(field, value)], why = change.items(), _why_not(run, **change)
        tell: Callable[[bool], None] = lambda now: _set(**{field: value if now else undone})  # noqa: E731
        st.toggle(words(f"what_if.{name}"), disabled=bool(why), **link.bound(name, on, tell))
        if why:
            st.html(markup.note(why))

    what_if = run.what_if
    st.html(markup.heading(words("what_if.title")))
    switch("remove_positions", not what_if.positions, {"positions": False}, True)
    switch("add_mask", what_if.causal is True, {"causal": True}, None)
    switch("remove_mask", what_if.causal is False, {"causal": False}, None)
    switch("remove_scale", what_if.scale == 1, {"scale": 1}, None)
    own = ", ".join(f"{scale:.3g}" for scale in sorted(run.model.anatomy.scales, reverse=True)[:3])
    st.number_input(
        words("what_if.scale", own=own),
        0.0,
        float(LARGEST_SCALE),
        None,
        0.05,
        "%g",
        placeholder=own,
        disabled=bool(_why_not(run, scale=2)),
        **link.bound("scale", what_if.scale, lambda scale: _set(scale=None if _why_not(run, scale=scale) else scale)),
    )


def _blocking(what_if: WhatIf, trace: Trace) -> None:
    view = plain_view(trace)
    head = view.of(trace)
    query, key = view.pinned or (len(head.q) - 1, 0)
    box = st.container(horizontal=True, width=290, gap="xsmall")  # fits a projector, and leaves the result in sight
    if len(trace.kinds) > 1:
        kinds = {kind: words(f"kinds.{kind}") for kind in trace.kinds}
        box.selectbox(words("tables.kind"), width=290, **link.labelled("kind", view.kind, kinds))
    for name, at, labels in (("query", query, head.queries.row_labels), ("key", key, head.key_tokens)):
        pin = lambda new, name=name: link.change(**{"query": query, "key": key, name: new})  # noqa: E731
        box.selectbox(
            words(f"viewer.{name}_axis"), width=138, **link.labelled(name, at, dict(enumerate(numbered(labels))), pin)
        )
    for name, (layer, number) in {"everywhere": (None, None), "in_head": (view.layer, view.head)}.items():
        blocked = [*what_if.blocked, (view.kind, layer, number, query, key)]
        label = words(f"what_if.block_{name}", layer=view.layer, head=view.head)
        box.button(label, key=f"block_{name}", on_click=_set, kwargs={"blocked": blocked})
    box.button(words("what_if.unblock"), on_click=_set, kwargs={"blocked": ()}, disabled=not what_if.blocked)


def _toggled(what_if: WhatIf, changes: Mapping[str, str | None]) -> None:
    """The board sends, for each kind that was clicked, all of its cells that are now off."""
    heads = [head for head in what_if.heads_off if head[0] not in changes]
    for kind, cells in changes.items():
        for layer, head in (cell.split(",") for cell in json.loads(cells or "{}")):
            heads.append((kind, int(layer), int(head)))
    _set(heads_off=heads)


def _sweep(run: Run) -> Sweep | None:
    """A click on Cancel reruns the page, which ends this run of it at its next report of progress."""
    place = st.empty()
    if "sweep" not in link.values():
        place.button(words("what_if.sweep"), key="sweep", type="primary", on_click=link.change, kwargs={"sweep": 1})
        st.html(markup.note(words("what_if.sweep_note")))
        return None
    with place.container(horizontal=True, vertical_alignment="center"):
        st.button(words("what_if.cancel"), key="cancel", on_click=link.change, kwargs={"sweep": None})
        bar = st.progress(0.0, words("what_if.waiting"))

    def show_progress(done: int, total: int) -> None:
        bar.progress(
            done / (total or 1), words("what_if.progress" if total else "what_if.waiting", done=done, total=total)
        )

    try:
        sweep = run.sweep(show_progress)
    except InputError as error:
        link.update(sweep=None)
        with place:
            link.show_error(error)
        return None
    output = sweep.output if len(sweep.output) < 40 else sweep.output[:40] + "…"
    place.html(markup.note(words("what_if.swept", output=output, chance=outcome.percent(sweep.probability))))
    return sweep
