import base64
import dataclasses
import json

import numpy as np
import plotly.graph_objects as go
from hypothesis import given
from hypothesis import strategies as st

from viz_transformer.figures.attention import axes, mask_figure, stage_maps
from viz_transformer.figures.positions import position_curves, position_heatmap
from viz_transformer.figures.style import token_axis
from viz_transformer.figures.thumbnails import MASKED, thumbnails
from viz_transformer.viewer import View, payload


def unpacked(spec):
    return np.frombuffer(base64.b64decode(spec["bdata"]), spec["dtype"]).reshape(*map(int, spec["shape"].split(",")))


def test_plotly_accepts_every_figure_with_the_traces_numbers(trace):
    head, stream = trace.head(0, 0, "decoder"), trace.streams["encoder"]
    for stage in stage_maps(head).values():
        assert go.Figure({"data": [stage], "layout": axes(head, "en")}).data[0].type == "heatmap"
    assert np.array_equal(unpacked(go.Figure(mask_figure(head, "zh")).data[0].z), head.visible)
    assert np.array_equal(unpacked(go.Figure(position_heatmap(stream, "en")).data[0].z), stream.positions)
    assert np.array_equal(unpacked(go.Figure(position_curves(stream, [7], "en")).data[0].y), stream.positions[:, 7])


def test_labels_neither_merge_nor_sort_nor_turn_into_markup():
    axis = token_axis(["9", "007", "9", "a<br>b", "&amp;"], "")
    assert (axis["type"], axis["tickvals"]) == ("linear", [0, 1, 2, 3, 4])
    assert axis["ticktext"] == ["9", "007", "9", "a&lt;br&gt;b", "&amp;amp;"]


def test_masked_cells_are_gaps_only_once_the_mask_is_applied(trace):
    head = trace.head(0, 0, "decoder")
    gaps = {stage: np.isnan(unpacked(grid["z"])) for stage, grid in stage_maps(head).items()}
    assert not gaps["scores"].any()
    assert not gaps["scaled"].any()
    assert np.array_equal(gaps["masked"], ~head.visible)
    assert np.array_equal(gaps["weights"], ~head.visible)
    assert np.array_equal(thumbnails([head])[0] == MASKED, ~head.visible)


def test_a_thin_stripe_survives_in_a_thumbnail(trace):
    head = dataclasses.replace(trace.heads()[0], weights=np.eye(200), visible=np.ones((200, 200), bool))
    assert np.array_equal(thumbnails([head])[0], np.eye(32) * (MASKED - 1))


def test_a_head_that_cannot_be_explained_shows_its_weights_alone(trace):
    odd = dataclasses.replace(trace.heads()[0], weights=trace.heads()[1].weights)
    trace = dataclasses.replace(trace, all_heads=(odd,))
    sent = payload(trace, View.within(trace, {"stage": "scaled"}), "en")
    assert (list(sent["head"]["maps"]), sent["head"]["sums"], sent["view"]["stage"]) == (["weights"], None, "weights")


FIELDS = st.sampled_from([field.name for field in dataclasses.fields(View)])
VALUES = st.text(max_size=5) | st.integers(-2, 9).map(str) | st.sampled_from(["encoder", "lines", "²", "9" * 5000])


@given(st.dictionaries(FIELDS, VALUES))
def test_any_link_falls_back_to_a_view_that_exists(trace, wish):
    view = View.within(trace, wish)
    head = view.of(trace)
    assert view.query is view.key is None or 0 <= head.weights[view.query, view.key] <= 1
    assert json.dumps(payload(trace, view, "zh"), allow_nan=False)
