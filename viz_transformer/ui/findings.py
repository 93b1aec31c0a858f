"""The list of findings, and the caption of the one that is open."""

from dataclasses import replace
from itertools import groupby

import streamlit as st

from .. import WhatIf
from ..course.findings import FINDINGS
from ..viewer import markup
from . import link, presets, switches
from .compare import other_run
from .link import words
from .runs import Run

ACROSS = 4
# A caption's numbers hold as long as these are as the finding set them.
_DECISIVE = ("model", "text", "model2", "text2", "if2", "target", "pair", "generate", *switches.NAMES)


def show(_: Run) -> None:
    st.html(markup.note(words("findings.about")))
    for offline, group in groupby(FINDINGS.items(), lambda entry: entry[1].link["model"] not in presets.OFFERS):
        st.html(markup.heading(words("findings.offline" if offline else "findings.pretrained")))
        with st.container(horizontal=True, gap="xsmall", key=f"findings_{'offline' if offline else 'pretrained'}"):
            for name, finding in group:
                model = str(finding.link["model"]).rpartition("/")[2]
                warning = f" · :orange[{words('findings.misleading')}]" if finding.misleading else ""
                label = f"**{words(f'findings.{name}')}**  \n:small[{model}{warning}]"
                st.button(label, key=f"finding_{name}", on_click=_open, args=(name,), width=300, wrap=True)


def caption(run: Run) -> None:
    view = link.values()
    finding = FINDINGS.get(view.get("finding", ""))
    if not finding or any(view.get(name, "") != str(finding.link.get(name, "")) for name in _DECISIVE):
        link.update(finding=None)
        return
    other = other_run(run) if "text2" in view else replace(run, what_if=WhatIf())
    text = words(f"findings.{view['finding']}_caption", **finding.facts(run.trace(), other.trace()))
    chosen = words("findings.chosen") if "(" in text or "（" in text else ""
    st.html(markup.tag("p", f"{text} {chosen}", class_="vt-caption", **{"data-testid": "caption"}))


def _open(name: str) -> None:
    kept = {key: value for key, value in link.values().items() if key in link.SETTINGS}
    link.change(**dict.fromkeys(link.values()) | kept | dict(FINDINGS[name].link) | {"finding": name})
