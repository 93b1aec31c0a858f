"""A lab run on the page: its progress, its snapshots, and pausing it."""

from collections.abc import Mapping, Sequence

import streamlit as st

from .. import InputError
from ..lab import boards, jobs
from ..lab.plan import RIGHT, LabRun
from ..viewer import markup
from . import access, board, link
from .link import words

BEAT = 0.6  # seconds between looks at a run that is going
GOING = ("waiting", "running")


def start(run: LabRun) -> None:
    jobs.start(run, queued=not access.is_owner())
    st.session_state["lab run"] = run


def show(run: LabRun) -> None:
    going = jobs.state(run) in GOING
    st.fragment(_look, run_every=BEAT if going else None)(run, going)


def _look(run: LabRun, going: bool) -> None:
    state, plan = jobs.state(run), run.plan
    if going != (state in GOING):
        st.rerun()  # the whole page, to start or stop its timer
    steps = {side: run.steps(side) for side in plan.sides}
    longest = max(steps.values(), key=len)
    at = next((step for step in longest if str(step) == link.values().get("lab-step")), max(longest, default=0))
    sides = {
        words("lab.right" if side == RIGHT else f"lab.{plan.mistake}"): run.snapshot(side, step)
        for side in plan.sides
        if (step := max((step for step in steps[side] if step <= at), default=0))
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="watching"):
        _pause_or_resume(run, state)
        _progress(run, state, longest, at)
        layer = _choices(next(iter(sides.values()))) if sides else None
    for failure in filter(None, map(run.failure, plan.sides)):
        link.show_error(failure)
    if sides:
        with st.container(key="lab", gap="xsmall"):
            _pictures(sides, layer, plan.steps)
    link.publish()


def _progress(run: LabRun, state: str, steps: Sequence[int], at: int) -> None:
    if state == "waiting":
        st.html(markup.note(words("lab.waiting", count=jobs.ahead_of(run))))
    elif state == "running":
        text = words("lab.progress", step=steps[-1], steps=run.plan.steps) if steps else words("lab.starting")
        st.progress(max(steps, default=0) / run.plan.steps, text)
    elif len(steps) > 1:
        st.select_slider(words("lab.step"), steps, label_visibility="collapsed", **link.bound("lab-step", at))


def _choices(snapshot: boards.Snapshot) -> tuple[str, int] | None:
    """The layer whose maps to draw, or None if the step is to be opened."""
    layers = {f"{kind}.{number}": (kind, number) for kind, number in boards.layers_of(snapshot)}
    names = {key: f"{words(f'short_kinds.{kind}')} · {words('lab.layer', n=n)}" for key, (kind, n) in layers.items()}
    views = {name: words(f"lab.{name}") for name in ("live", "opened")}
    view, layer = link.choice("lab-view", tuple(views)), link.choice("lab-layer", tuple(reversed(layers)))
    chosen = link.labelled("lab-layer", layer, names)
    st.selectbox(words("tables.layer"), label_visibility="collapsed", width=165, disabled=view != "live", **chosen)
    chosen = link.labelled("lab-view", view, views)
    st.segmented_control(words("home.show"), required=True, label_visibility="collapsed", **chosen)
    return layers[layer] if view == "live" else None


def _pictures(sides: Mapping[str, boards.Snapshot], layer: tuple[str, int] | None, steps: int) -> None:
    if layer:
        st.html("".join(_sample(name if len(sides) > 1 else "", snapshot) for name, snapshot in sides.items()))
        board.mount("lab", boards.live(sides, layer, steps, words), hint=words("lab.hint"))
    else:
        name, first = next(iter(sides.items()))
        st.html(markup.tag("p", words("lab.opened_title", side=name, step=first["step"]), class_="vt-finding"))
        board.mount("step", boards.opened(first, words))


def _pause_or_resume(run: LabRun, state: str) -> None:
    if state in GOING:
        st.button(words("course.pause"), key="pause", on_click=jobs.pause, args=(run,))
    elif state == "paused" and st.button(words("lab.resume"), key="resume", type="primary"):
        try:
            start(run)
        except InputError as error:
            link.show_error(error)
        else:
            link.change(**{"lab-step": None})
            st.rerun()


def _sample(side: str, snapshot: boards.Snapshot) -> str:
    text = words("lab.sample", given=" ".join(snapshot["given"]), written=" ".join(snapshot["written"]))
    return markup.tag("p", f"{side} · {text}" if side else text, class_="vt-finding", **{"data-testid": "sample"})
