"""The top row: the sentence, what else the model takes, the model, the language and the other page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from .. import samples
from ..locales import LANGUAGES
from ..running.model import Model
from . import frame, link, presets, switches
from .link import words

# What means nothing once the tokens change.
_OTHER_TOKENS = dict.fromkeys(["query", "key", "against", "zoom", "if-blocked", "sweep"])
OTHER_SENTENCE = {"target": None, **_OTHER_TOKENS}


def show(model: Model | None) -> None:
    """`model` is None while the chosen one cannot be opened."""
    view = link.values()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        frame.name()
        _sentence()
        st.menu_button(
            words("home.examples"),
            presets.sentences_for(view["model"], model.family if model else None),
            key="example",
            on_click=lambda: _new_sentence(st.session_state.example),
        )
        _options(model)
        _model_and_language("course", words("course.open"))


def for_course() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        frame.name()
        _sentence()
        _model_and_language("home", words("course.close"))


def _sentence() -> None:
    st.text_input(
        words("home.sentence"),
        placeholder=words("home.placeholder"),
        autocomplete="off",
        label_visibility="collapsed",
        **link.bound("text", link.values()["text"], _new_sentence),
    )


def _model_and_language(other_page: str, label: str) -> None:
    view = link.values()
    model_picker("model", view["model"], words("home.model"), _new_model, label_visibility="collapsed")
    st.segmented_control(
        words("home.language"),
        required=True,
        label_visibility="collapsed",
        **link.labelled("lang", view["lang"], LANGUAGES),
    )
    if st.button(label, key="other_page", type="primary", on_click=link.change):
        link.change()  # the other page must keep the view, not take it from its empty link
        st.switch_page(st.session_state.pages[other_page])


def model_picker(name: str, value: str, label: str, on_change: Callable[[str | None], None], **more: Any) -> None:
    st.selectbox(
        label,
        dict.fromkeys([*samples(), *presets.OFFERS, value]),
        format_func=_model_label,
        placeholder=words("home.model_placeholder"),
        accept_new_options=True,
        width=215,
        **link.bound(name, value, on_change),
        **more,
    )


def options_for(model: Model) -> dict[str, Any]:
    """What the link asks of `model.trace` beside the text."""
    view = link.values()
    options: dict[str, Any] = {name: view[name] for name in model.options if view.get(name)}
    count = options.pop("generate", "")
    if count.isdecimal() and len(count) < 6 and 0 < int(count) <= model.max_tokens:
        options["generate"] = int(count)
    return options


def _options(model: Model | None) -> None:
    names = model.options if model else ()
    chosen = options_for(model) if model else {}
    label = words(f"home.{names[0]}_button" if names else "home.target_button")
    with st.popover(label, type="primary" if chosen else "secondary", key="options", disabled=not names):
        for name in names:
            bound = link.bound(
                name,
                chosen.get(name, None if name == "generate" else ""),
                lambda value, name=name: link.change(**{name: value or None}, **_OTHER_TOKENS),  # type: ignore[misc]
            )
            if name == "generate" and model:
                st.number_input(words("home.generate"), 0, model.max_tokens, None, 5, width=460, **bound)
            else:
                st.text_input(words(f"home.{name}"), autocomplete="off", width=460, **bound)


def _model_label(name: str) -> str:
    offer = presets.OFFERS.get(name)
    return f"{name.rpartition('/')[2]} · {offer.megabytes} MB" if offer else name


def _new_sentence(text: str) -> None:
    link.change(text=text, **OTHER_SENTENCE)


def _new_model(name: str | None) -> None:
    """The user's own sentence stays. An example gives way to one that suits the new model."""
    view = link.values()
    name = (name or "").strip() or view["model"]
    text = view["text"]
    if presets.is_preset(text) and (name in presets.OFFERS or name in samples()):
        text = presets.first_view(name)["text"]
    link.change(model=name, text=text, pair=None, generate=None, **OTHER_SENTENCE | switches.NONE)
