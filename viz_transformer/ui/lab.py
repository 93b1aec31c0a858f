"""The training lab: choose a task, and watch a model learn it."""

import time
from pathlib import Path

import streamlit as st

from .. import InputError
from ..course.scene import source
from ..folder import write_folder
from ..lab import jobs, worker
from ..lab.plan import MISTAKES, RIGHT, SIZES, TASKS, LabRun, Plan
from ..lab.trainer import Trainer
from ..paths import data_folder
from ..saved import save_as
from ..viewer import markup
from . import access, controls, link, own_text, presenting, watching
from .link import words

RATES = ("0.003", "0.0003", "0.03", "10")
TEXT_STEPS = 1500
FINISHED_AT = {"small": 1000, "medium": 1000, "large": 1500}  # steps, for digits


def page() -> None:
    link.follow()
    controls.for_page()
    run = LabRun.named(_root(), link.values().get("run", ""))
    side, main = st.columns([27, 73], gap="small")
    with side, st.container(key="side", gap="xsmall"):
        st.html(markup.tag("h2", words("lab.title")))
        _set_up(run, main)
    if run:
        with main:
            watching.show(run)
    presenting.show()
    link.publish()


def _root() -> Path:
    return data_folder() / ("lab" if access.is_owner() else "visitors")


def _set_up(run: LabRun | None, main: st.delta_generator.DeltaGenerator) -> None:
    def choose(name: str, options: tuple[str, ...], widget: object = st.segmented_control, **more: object) -> str:
        value, labels = link.choice(f"lab-{name}", options), {option: words(f"lab.{option}") for option in options}
        tell = lambda new: link.change(**{f"lab-{name}": new}, **({"run": None} if name == "task" else {}))  # noqa: E731
        widget(words(f"lab.{name}"), **link.labelled(f"lab-{name}", value, labels, tell), **more)  # type: ignore[operator]
        return value

    task = choose("task", TASKS, required=True)
    size = choose("size", tuple(SIZES) if access.is_owner() else tuple(SIZES)[:1], required=True)
    with st.container(horizontal=True, gap="xsmall"):
        mistake = choose("mistake", tuple(MISTAKES), st.selectbox, width=195)
        rate = link.choice("lab-rate", RATES)
        st.selectbox(words("lab.rate"), sorted(RATES, key=float), width=110, **link.bound("lab-rate", rate))
    if access.is_owner() and (not run or jobs.state(run) == "paused"):
        jobs.get_ready(1 + (mistake != "none"))
    corpus = None
    if not run:
        with main:
            st.html(
                markup.heading(words(f"lab.{task}_title"))
                + markup.tag("p", words(f"lab.{task}_about"), class_="vt-lead")
            )
            if task == "text":
                corpus = own_text.ask()
            else:
                st.html(markup.note(words("lab.loop")) + markup.code(source(Trainer.step)))
    elif task == "text" == run.plan.task:
        corpus = own_text.of(run)
    plan = Plan(task, size, mistake, TEXT_STEPS if task == "text" else FINISHED_AT[size], float(rate))
    with st.container(horizontal=True, gap="xsmall"):
        pressed = st.button(words("lab.train"), key="train", type="primary", disabled=task == "text" and not corpus)
        if run and task == "text":
            st.button(words("lab.other_text"), on_click=link.change, kwargs={"run": None})
        _earlier_runs()
    if pressed:
        try:
            if earlier := st.session_state.get("lab run"):
                jobs.pause(earlier)  # one run at a time for each visitor
            run = LabRun.create(_root(), plan, corpus() if corpus else None, jobs.busy())
            watching.start(run)
        except InputError as error:
            link.show_error(error)
        else:
            link.change(run=run.folder.name, **{"lab-step": None, "lab-layer": None})
            st.rerun()
    if run and run.steps(RIGHT) and jobs.state(run) in ("paused", "over"):
        _saving(run)


def _earlier_runs() -> None:
    """Only for the owner: other visitors share one folder, and must not see each other's runs."""
    runs = LabRun.all_in(_root()) if access.is_owner() else []
    labels = {
        run.folder.name: time.strftime("%m-%d %H:%M:%S · ", time.localtime(run.started)) + words(f"lab.{run.plan.task}")
        for run in runs
    }

    def reopen() -> None:
        plan = LabRun(_root() / st.session_state.earlier).plan
        chosen = {f"lab-{name}": getattr(plan, name) for name in ("task", "size", "mistake")}
        link.change(run=st.session_state.earlier, **chosen, **{"lab-step": None, "lab-rate": f"{plan.learning_rate:g}"})

    if labels:
        st.menu_button(
            words("lab.earlier"), list(labels), format_func=labels.__getitem__, key="earlier", on_click=reopen
        )


def _saving(run: LabRun) -> None:
    if not access.is_owner():
        return
    with st.form("saving", border=False), st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        name = st.text_input(
            words("lab.name"), f"my-{run.plan.task}", key=f"name-{run.plan.task}", autocomplete="off"
        ).strip()
        pressed = st.form_submit_button(words("lab.save"))
    if pressed:
        try:
            save_as(name, lambda folder: write_folder(folder, worker.stored(run, RIGHT)))
        except InputError as error:
            link.show_error(error)
        else:
            st.html(markup.tag("p", words("lab.saved", name=name), role="status"))
