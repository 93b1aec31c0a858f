"""The home page: type a sentence, see every head, read the arithmetic."""

import streamlit as st

from .. import InputError, samples
from ..locales import LANGUAGES
from . import attention, frame, link, markup, masks, positions, reading, tables
from .link import words
from .presets import SENTENCES
from .runs import trace_of

TABS = {"attention": attention.show, "positions": positions.show, "masks": masks.show, "tables": tables.show}


def page() -> None:
    link.follow()
    _controls()
    view = link.values()
    try:
        trace = trace_of(view["model"], view["text"], view.get("target", ""))
    except InputError as error:
        st.html(markup.message(error.message(view["lang"]), role="alert"))
    else:
        tab = link.choice("tab", tuple(TABS))
        labels = {name: words(f"home.{name}") for name in TABS}
        with st.container(horizontal=True, vertical_alignment="center", key="reading"):
            st.html(reading.as_html(trace))
            st.segmented_control(
                words("home.show"),
                labels,
                format_func=labels.__getitem__,
                required=True,
                label_visibility="collapsed",
                **link.bound("tab", tab),
            )
        TABS[tab](trace)
    link.publish()


def _new_sentence(text: str) -> None:
    link.change(text=text, target=None, query=None, key=None)


def _controls() -> None:
    view = link.values()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        frame.name()
        st.text_input(
            words("home.sentence"),
            placeholder=words("home.placeholder"),
            autocomplete="off",
            label_visibility="collapsed",
            **link.bound("text", view["text"], _new_sentence),
        )
        st.menu_button(
            words("home.examples"), SENTENCES, key="example", on_click=lambda: _new_sentence(st.session_state.example)
        )
        with st.popover(words("home.force"), type="primary" if view.get("target") else "secondary", key="force"):
            st.text_input(
                words("home.force_label"),
                autocomplete="off",
                width=460,
                **link.bound(
                    "target",
                    view.get("target", ""),
                    lambda text: link.change(target=text or None, query=None, key=None),
                ),
            )
        st.selectbox(
            words("home.model"),
            dict.fromkeys([*samples(), view["model"]]),
            placeholder=words("home.model_placeholder"),
            accept_new_options=True,
            label_visibility="collapsed",
            width=150,
            **link.bound("model", view["model"], lambda name: link.change(model=name or view["model"])),
        )
        st.segmented_control(
            words("home.language"),
            LANGUAGES,
            format_func=LANGUAGES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **link.bound("lang", view["lang"]),
        )
