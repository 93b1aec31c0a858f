"""The course: a question, something to change, a picture that answers, and the code that does it."""

import time
from functools import lru_cache

import streamlit as st
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .. import InputError, course
from ..course.scene import Question, Scene
from ..viewer import markup
from . import attention, board, controls, link
from .bench import PLAYING, PageBench
from .link import words

BEAT = 1.2  # seconds between steps while playing


def page() -> None:
    link.follow()
    controls.for_course()
    part = link.choice("part", course.PARTS)
    _contents(part)
    playing = str(st.session_state.get(PLAYING)).startswith(f"{part}-")
    if not playing:
        st.session_state[PLAYING] = None
    st.session_state.beat = time.monotonic()
    st.fragment(_part, run_every=BEAT if playing else None)(part)


def _contents(part: str) -> None:
    lesson = next(name for name, parts in course.LESSONS.items() if part in parts)
    lessons = {name: f"{i}  {words(f'course.{name}')}" for i, name in enumerate(course.LESSONS, start=1)}
    parts = {name: words(f"{name}.name") for name in course.LESSONS[lesson]}
    following = course.PARTS[course.PARTS.index(part) + 1 :]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        chosen = link.labelled("chapter", lesson, lessons, lambda name: link.change(part=course.LESSONS[name][0]))
        st.selectbox(words("course.lesson"), width=335, label_visibility="collapsed", **chosen)
        chosen = link.labelled("part", part, parts)
        st.segmented_control(words("course.part"), required=True, label_visibility="collapsed", **chosen)
        st.space("stretch")
        if following:
            st.button(words("course.next"), key="next", on_click=link.change, kwargs={"part": following[0]})


def _part(part: str) -> None:
    """A control reruns this function alone."""
    if (key := st.session_state.get(PLAYING)) and time.monotonic() - st.session_state.beat > BEAT / 2:
        st.session_state.beat = time.monotonic()
        link.update(**{key: int(link.values().get(key, 0)) + 1})
    bench = PageBench(part)
    side, main = st.columns([28, 72], gap="small")
    with side, st.container(key="side", gap="xsmall"):
        st.html(
            markup.tag("h2", bench.say("title"))
            + "".join(markup.tag("p", text) for text in bench.say("text").split("\n"))
        )
        try:
            with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="controls"):
                scene = course.part(part)(bench)
        except InputError as error:
            main.html(markup.message(error.message(bench.language), role="alert"))
        else:
            if scene.trace and scene.rows:
                board.mount(part, scene.rows)
            _quiz(part, scene.question)
            with main, st.container(gap="xsmall", key="lesson"):
                _picture(bench, scene)
    link.publish()


def _picture(bench: PageBench, scene: Scene) -> None:
    finding = " ".join(filter(None, [scene.finding, words("course.borrowed") if bench.borrowed else ""]))
    st.html(markup.tag("p", finding, class_="vt-finding", **{"data-testid": "finding"}))
    if scene.trace:
        attention.mount(scene.trace, prefix=f"{bench.part}-view-")
    else:
        board.mount(bench.part, scene.rows)
    if scene.code:
        st.html(_highlighted(scene.code))


def _quiz(part: str, question: Question) -> None:
    """A new question, or a new answer to it, is a new widget, and so starts unanswered."""
    with st.container(key="quiz", gap="xxsmall"):
        st.html(markup.tag("b", words("course.predict")) + " " + markup.tag("span", question.text))
        guess = st.pills(
            words("course.predict"),
            question.options,
            format_func=question.options.__getitem__,
            key=f"quiz-{part}-{hash((question.text, question.answer, *question.options))}",
            on_change=link.change,
            label_visibility="collapsed",
        )
        if guess is not None:
            right = guess == question.answer
            verdict = (
                words("course.right") if right else words("course.wrong", answer=question.options[question.answer])
            )
            st.html(markup.tag("b", verdict) + " " + markup.tag("span", question.reason, role="status"))


@lru_cache(maxsize=64)
def _highlighted(code: str) -> str:
    return highlight(code, PythonLexer(), HtmlFormatter(cssclass="vt-code"))
