"""The top row: the sentence, what else the model takes, the model, the language and the other page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from .. import samples
from ..locales import LANGUAGES
from ..running.model import Model
from ..saved import saved_models
from . import access, frame, link, presets, sharing, switches
from .link import words

# What means nothing once the tokens change.
_OTHER_TOKENS = dict.fromkeys(["query", "key", "against", "zoom", "if-blocked", "sweep"])
OTHER_SENTENCE = {"target": None, **_OTHER_TOKENS}


def show(model: Model | None) -> None:
    """`model` is None while the chosen one cannot be opened."""
    view = link.values()
    with _top_row():
        _sentence()
        st.menu_button(
            words("home.examples"),
            presets.sentences_for(view["model"], model),
            key="example",
            on_click=lambda: _new_sentence(st.session_state.example),
        )
        _options(model)
        _model()
        _language_and_pages("course")


def for_course() -> None:
    with _top_row():
        _sentence()
        _model()
        _language_and_pages("home")


@contextmanager
def with_own_controls() -> Iterator[None]:
    """For a page that takes no sentence, and may put controls of its own in its place."""
    with _top_row():
        yield
        st.space("stretch")
        _language_and_pages("home")


def for_page() -> None:
    with with_own_controls():
        pass


def _top_row() -> DeltaGenerator:
    with (row := st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="top")):
        frame.name()
    return row


def _sentence() -> None:
    st.text_input(
        words("home.sentence"),
        placeholder=words("home.placeholder"),
        autocomplete="off",
        label_visibility="collapsed",
        **link.bound("text", link.values()["text"], _new_sentence),
    )


def _model() -> None:
    model_picker("model", link.values()["model"], words("home.model"), _new_model, label_visibility="collapsed")


def _language_and_pages(other_page: str) -> None:
    st.segmented_control(
        words("home.language"),
        required=True,
        label_visibility="collapsed",
        **link.labelled("lang", link.values()["lang"], LANGUAGES),
    )
    more = [*frame.PAGES[1:], "present", *["invite"] * (sharing.is_shared() and access.is_owner())]
    labels = {name: words(f"pages.{name}") for name in more if name != other_page}
    chosen = st.menu_button(
        words("pages.more"), list(labels), format_func=labels.__getitem__, key="more", on_click=link.change
    )
    if st.button(words(f"pages.{other_page}"), key="other_page", type="primary", on_click=link.change):
        chosen = other_page
    if chosen == "present":
        link.update(present=1)
    elif chosen == "invite":
        st.dialog(labels[chosen], width="large")(sharing.invite)()
    elif chosen:
        link.go_to(chosen)


def model_picker(name: str, value: str, label: str, on_change: Callable[[str | None], None], **more: Any) -> None:
    known = [*samples(), *saved_models(), *presets.OFFERS] if access.is_owner() else access.offered()
    st.selectbox(
        label,
        dict.fromkeys([*known, value]),
        format_func=_model_label,
        placeholder=words("home.model_placeholder"),
        accept_new_options=access.is_owner(),
        width=200,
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

    def fill() -> None:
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

    link.popover("options", label, fill, lit=bool(chosen), disabled=not names)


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
    if presets.is_preset(text):
        text = (presets.own_sentences(name) or (text,))[0]
    link.change(model=name, text=text, pair=None, generate=None, **OTHER_SENTENCE | switches.NONE)
