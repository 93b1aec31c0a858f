"""This run beside another: another sentence, another model, or the same without its what-if."""

from dataclasses import replace
from typing import Any

import streamlit as st

from .. import InputError, Trace, WhatIf, compare
from ..head import Head
from ..tables import numbered
from ..viewer import markup
from ..viewer.comparison import comparison_payload
from ..viewer.view import View
from . import components, controls, link, presets
from .attention import plain_view
from .link import words
from .runs import Run, model_named

NO_TOKEN = -1


def other_run(run: Run) -> Run:
    """Until the user says otherwise, an altered run is compared with its plain self."""
    view = link.values()
    name = view.get("model2", run.name)
    text = view.get("text2") or (run.text if run.what_if or name != run.name else presets.partner(run.text))
    options = run.options if name == run.name else {}
    if text != run.text:
        options = {option: value for option, value in options.items() if option != "target"}
    return Run(name, text, options, run.what_if if "if2" in view else WhatIf())


def show(run: Run) -> None:
    first, other = run.trace(), other_run(run)
    view = plain_view(first)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="compared"):
        st.text_input(words("compare.sentence"), autocomplete="off", **link.bound("text2", other.text))
        controls.model_picker("model2", other.name, words("compare.model"), lambda name: link.change(model2=name or None))
        if run.what_if:
            tell = lambda on: link.change(if2=1 if on else None)  # noqa: E731
            st.toggle(words("compare.altered_too"), **link.bound("if2", bool(other.what_if), tell))
        against = _question(view, view.of(first))
        model_named(other.name)
        second = other.trace()
        comparison, head = compare(first, second), view.of(first)
        counterpart = comparison.counterpart(head)
        if other.name != run.name or not counterpart:
            counterpart = _other_head(second, comparison.other_kind(head.kind), head)

    try:
        changes = comparison.changes(view.query, view.key, against, view.kind if view.pinned else None)
    except InputError as error:
        st.html(markup.message(error.message(link.values()["lang"])))
        changes, view, against = comparison.changes(), replace(view, query=None, key=None), None
    titles = [_title(each, its_head, run.name != other.name) for each, its_head in ((run, head), (other, counterpart))]
    more: dict[str, Any] = {"titles": [*titles, words("compare.difference")], "against": against}
    more["rankedBy"] = _ranked_by(view, head, against) + (words("compare.unrelated") if run.name != other.name else "")
    data = comparison_payload(comparison, view, counterpart, changes, link.values()["lang"], **more)
    components.mount("compare", "compare", data, lambda request: link.change(**request["changes"]))


def _question(view: View, head: Head) -> int | None:
    def pick(name: str, value: int | None, labels: list[str], **more: Any) -> None:
        def tell(new: int) -> None:
            if new == NO_TOKEN:
                link.change(**dict.fromkeys(["against"] if name == "against" else ["query", "key", "against"]))
            else:
                strongest = int(head.weights[new].argmax()) if name == "query" else None
                link.change(**({"key": strongest} if view.key is None else {}), **{name: new})

        options = {NO_TOKEN: words(f"compare.no_{name}")} | dict(enumerate(numbered(labels)))
        chosen = link.labelled(name, NO_TOKEN if value is None else value, options, tell)
        st.selectbox(words(f"compare.{name}"), width=140, **chosen, **more)

    stored = link.values().get("against", "")
    against = int(stored) if view.pinned and stored in map(str, range(len(head.k))) else None
    pick("query", view.query, head.queries.row_labels)
    pick("key", view.key, head.key_tokens, disabled=not view.pinned)
    pick("against", against, head.key_tokens, disabled=not view.pinned)
    return against


def _other_head(trace: Trace, kind: str, like: Head) -> Head:
    """Heads of the same number in two models have nothing to do with each other, so this one is chosen apart."""

    def pick(name: str, count: int, default: int) -> int:
        value = int(link.choice(f"{name}2", (str(min(default, count - 1)), *map(str, range(count)))))
        st.selectbox(words(f"compare.{name}"), range(count), width=80, **link.bound(f"{name}2", value))
        return value

    layers = trace.layers(kind)
    layer = layers[pick("layer", len(layers), like.layer)]
    return layer[pick("head", len(layer), like.head)]


def _title(run: Run, head: Head, with_model: bool) -> str:
    altered = f"[{words('viewer.altered')}]" if run.what_if else ""
    model = run.name.rpartition("/")[2] if with_model else ""
    place = f"{words(f'short_kinds.{head.kind}')} · {words('viewer.layer_head', layer=head.layer, head=head.head)}"
    return " ".join(filter(None, [altered, model, place]))


def _ranked_by(view: View, head: Head, against: int | None) -> str:
    if not view.pinned:
        return words("compare.by_map")
    query, key = head.query_tokens[view.pinned[0]], head.key_tokens[view.pinned[1]]
    if against is None:
        return words("compare.by_cell", query=query, key=key)
    return words("compare.by_lead", query=query, key=key, against=head.key_tokens[against])
