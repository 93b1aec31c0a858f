"""Make worksheets: the choices, a preview, and the two files to print."""

from functools import partial

import streamlit as st

from .. import InputError
from ..viewer import markup
from ..worksheet import sheet
from ..worksheet.exercise import MOST_STUDENTS, exercises, sentence_for
from . import controls, link, presenting
from .bench import PageBench
from .link import words


def page() -> None:
    link.follow()
    controls.for_page()
    bench, (side, main) = PageBench("worksheet"), st.columns([27, 73], gap="small")
    with side, st.container(key="side", gap="xsmall"):
        st.html(markup.tag("h2", words("worksheet.title")) + markup.tag("p", words("worksheet.text")))
        typed = link.values().get("worksheet-sentence", "")
        st.text_input(words("worksheet.sentence"), autocomplete="off", **link.bound("worksheet-sentence", typed))
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="controls"):
            seed, students = bench.number("seed", 1, 99_999), bench.number("students", 30, MOST_STUDENTS)
            heads, masked = bench.pick("heads", {1: "1", 2: "2"}, widget="choice"), bench.switch("mask")
            key = bench.choice("preview", ("blank", "answers")) == "answers"
        made = partial(
            exercises, typed.strip() or sentence_for(seed, bench.language), seed=seed, heads=heads, masked=masked
        )
        try:
            first = next(made())
        except InputError as error:
            with main:
                link.show_error(error)
        else:
            for name in ("sheets", "keys"):
                st.download_button(
                    words(f"worksheet.{name}"),
                    lambda key=name == "keys": sheet.document(
                        made(students=students), bench.language, key=key, seed=seed
                    ),  # type: ignore[misc]
                    file_name=f"{name}-{seed}.html",
                    mime="text/html",
                    on_click="ignore",
                    type="primary" if name == "sheets" else "secondary",
                    width="stretch",
                )
            st.html(markup.note(words("worksheet.printing")))
            preview = sheet.pages(first, bench.language, key=key, seed=seed)
            main.html(f'<style>{sheet.STYLE}</style><div class="vt-preview" tabindex="0">{preview}</div>')
    presenting.show()
    link.publish()
