"""A visitor's view, as plain text values that the page's link mirrors."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from ..errors import InputError
from ..locales import LANGUAGES, say
from ..viewer import markup
from . import access
from .presets import first_view

LONGEST = 6000  # characters of one value; a server refuses a link much longer than that
SETTINGS = ("lang", "present")  # which outlast any change of view


def follow() -> None:
    """Take the view from the link: on arrival, and after the browser's Back or Forward."""
    # A rerun that a control started may carry a link that is one change behind.
    if st.session_state.pop("link_changed", False):
        return
    link = st.query_params.to_dict()
    if "link" not in st.session_state or link != _shown():
        browser = "zh" if (st.context.locale or "").lower().startswith("zh") else "en"
        language = link["lang"] if link.get("lang") in LANGUAGES else browser
        st.session_state.link = first_view(link.get("model") or access.first_model()) | link | {"lang": language}
        st.session_state.published = link


def publish() -> None:
    st.session_state.pop("link_changed", None)
    # After a quick step on and back, the request's link looks right, but another is on its way to the browser.
    if not st.query_params.to_dict() == st.session_state.published == _shown():
        st.query_params.from_dict(_shown())
        st.session_state.published = _shown()


def values() -> dict[str, str]:
    return st.session_state.link


def update(**changes: object) -> None:
    """None takes a value out."""
    merged = values() | changes
    st.session_state.link = {name: str(value) for name, value in merged.items() if value is not None}


def change(**changes: object) -> None:
    """`update`, for a control's callback."""
    update(**changes)
    st.session_state.link_changed = True


def go_to(page: str, **changes: object) -> None:
    change(**changes)  # the other page must keep the view, not take it from its empty link
    st.switch_page(st.session_state.pages[page])


def bound(name: str, value: object, on_change: Callable[[Any], None] | None = None) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and put its changes in the link."""
    if st.session_state.get(name) != value:  # setting it needlessly would wipe what is being typed
        st.session_state[name] = value
    tell = on_change or (lambda new: change(**{name: new}))
    return {"key": name, "on_change": lambda: tell(st.session_state[name])}


def labelled(
    name: str, value: object, labels: Mapping[Any, str], on_change: Callable[[Any], None] | None = None
) -> dict[str, Any]:
    """`bound`, for a choice among `labels`, which may change with the language or the sentence."""
    # The browser holds the chosen label, not its option. It must be told again when the
    # labels change, and until then it may send back one that no longer exists.
    if st.session_state.get(f"{name} labels") != labels:
        st.session_state.update({name: value, f"{name} labels": labels})
    tell = on_change or (lambda new: change(**{name: new}))
    arguments = bound(name, value, lambda new: tell(new) if new in labels else None)
    return arguments | {"options": labels, "format_func": labels.__getitem__}


def popover(name: str, label: str, fill: Callable[[], None], *, lit: bool, **more: Any) -> None:
    """Filled only while it is open. A closed one's widgets miss their values, and would open on their defaults."""
    with (box := st.popover(label, type="primary" if lit else "secondary", key=name, on_change=change, **more)):
        if box.open:
            fill()


def choice(name: str, options: tuple[str, ...]) -> str:
    """The link's value if it is one of the options, or else the first option."""
    return values()[name] if values().get(name) in options else options[0]


def words(key: str, /, **details: object) -> str:
    return say(values()["lang"], key, **details)


def show_error(error: InputError) -> None:
    st.html(markup.message(error.message(values()["lang"]), role="alert"))


def _shown() -> dict[str, str]:
    return {name: value for name, value in values().items() if len(value) <= LONGEST}
