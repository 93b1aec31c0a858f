"""A lesson's controls as Streamlit widgets."""

from typing import Any

import streamlit as st

from ..course.bench import Bench
from . import link
from .controls import OTHER_SENTENCE
from .runs import model_named, trace_of

PLAYING = "playing"  # in the session: the link value that is stepping forward by itself


class PageBench(Bench):
    def __init__(self, part: str) -> None:
        super().__init__(part, link.values(), model_named, trace_of)

    def show(self, widget: str, name: str, value: Any, **details: Any) -> None:
        if widget == "stepper":
            self._stepper(self.key(name), value, details["count"])
            return
        label, key, labels = self.say(name), self.key(name), details.get("labels", {})
        if widget == "button":
            changes = details["changes"]
            if st.button(label, key=key, on_click=link.change, kwargs=changes) and "text" in changes:
                link.change(**OTHER_SENTENCE)
                st.rerun()  # the whole page, since the sentence field is outside the lesson
        elif widget == "choice":
            st.segmented_control(label, required=True, **link.labelled(key, value, labels))
        elif widget == "pick":
            st.selectbox(
                label, width=150 if max(map(len, labels.values())) > 2 else 75, **link.labelled(key, value, labels)
            )
        elif widget == "slide":
            st.select_slider(label, width=150, **link.labelled(key, value, labels))
        elif widget == "number":
            st.number_input(label, 1, details["most"], width=100, **link.bound(key, value))
        elif widget == "switch":
            st.toggle(label, **link.bound(key, value))
        else:
            st.text_input(label, autocomplete="off", width=150, **link.bound(key, value))

    def _stepper(self, key: str, step: int, count: int) -> None:
        def go(to: int, playing: bool = False) -> None:
            link.change(**{key: to})
            st.session_state[PLAYING] = key if playing else None

        playing, last = st.session_state.get(PLAYING) == key, count - 1
        if playing and step >= last:
            go(step)
            st.rerun()  # the whole page, to stop its timer
        st.button(self.say("course.back"), key="back", on_click=go, args=(step - 1,), disabled=step == 0)
        start = 0 if step == last else step
        label = self.say("course.pause" if playing else "course.play")
        if st.button(label, key="play", type="primary", on_click=go, args=(step, False) if playing else (start, True)):
            st.rerun()
        st.button(self.say("course.forward"), key="forward", on_click=go, args=(step + 1,), disabled=step == last)
