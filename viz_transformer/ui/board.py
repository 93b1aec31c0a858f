"""A board of matrices and charts, mounted in a page."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from ..course.scene import Panel
from ..figures.style import ROLES, SERIES
from ..viewer.packing import pack
from . import components, link
from .link import words

COLOURS = ROLES | {f"token-{i}": colour for i, colour in enumerate(SERIES)}


def mount(
    part: str,
    rows: Sequence[Sequence[Panel]],
    on_change: Callable[[Mapping[str, Any]], None] = lambda changes: link.change(**changes),
    hint: str | None = None,
) -> None:
    def requested(request: dict[str, Any]) -> None:
        on_change(request["changes"])
        st.session_state.board_receipt = request["receipt"]

    phrases = {"hint": hint or words("viewer.hint"), "too_big": words("viewer.too_big"), "save": words("viewer.save")}
    state = json.dumps({name: value for name, value in link.values().items() if "-" in name}, sort_keys=True)
    data = {"rows": rows, "words": phrases, "colours": COLOURS, "part": part, "state": state}
    components.mount("board", "board", pack(data | {"receipt": st.session_state.get("board_receipt")}), requested)
