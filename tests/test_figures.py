import dataclasses
import json

import numpy as np
import plotly.graph_objects as go
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from viz_transformer.figures.attention import drawn, mask_figure
from viz_transformer.figures.pooling import pooled
from viz_transformer.figures.positions import curves, table_heatmap
from viz_transformer.figures.style import token_axis
from viz_transformer.figures.thumbnails import MASKED, thumbnails
from viz_transformer.viewer.packing import pack
from viz_transformer.viewer.payload import payload
from viz_transformer.viewer.view import View


def unpacked(data):
    arrays, header = safetensors.numpy.load(data), json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return json.loads(header["__metadata__"]["tree"], object_hook=lambda part: arrays.get(part.get("$array"), part))


def test_plotly_accepts_every_figure_with_the_traces_numbers(trace):
    head, stream = trace.head(0, 0, "decoder"), trace.streams["encoder"]
    assert np.array_equal(go.Figure(mask_figure(head, "zh")).data[0].z, head.visible)
    assert np.array_equal(go.Figure(table_heatmap(stream.positions, stream.labels, "en")).data[0].z, stream.positions)
    line = stream.positions[:, 7]
    assert np.array_equal(go.Figure(curves({"7": line}, stream.labels, "", "en")).data[0].y, line)


def test_labels_neither_merge_nor_sort_nor_turn_into_markup():
    axis = token_axis(["9", "007", "9", "a<br>b", "&amp;"], "")
    assert (axis["type"], axis["tickvals"]) == ("linear", [0, 1, 2, 3, 4])
    assert axis["ticktext"] == ["9", "007", "9", "a&lt;br&gt;b", "&amp;amp;"]


def test_masked_cells_are_gaps_only_once_the_mask_is_applied(trace):
    head = trace.head(0, 0, "decoder")
    stages = unpacked(payload(trace, View("decoder", 0, 0), "en"))["head"]["stages"]
    assert np.array_equal(stages["scores"], head.scores)
    assert np.array_equal(np.isnan(stages["weights"]), ~head.visible)
    assert np.array_equal(np.isnan(drawn(head.steps.stages["masked"])["z"]), ~head.visible)
    assert np.array_equal(thumbnails([head])[0] == MASKED, ~head.visible)


def test_a_thin_stripe_survives_in_a_thumbnail(trace):
    head = dataclasses.replace(trace.heads()[0], weights=np.eye(222), visible=np.ones((222, 222), bool))
    assert np.array_equal(thumbnails([head])[0], np.eye(32) * (MASKED - 1))


def test_a_head_that_cannot_be_explained_shows_its_weights_alone(trace):
    odd = dataclasses.replace(trace.heads()[0], weights=trace.heads()[1].weights)
    trace = dataclasses.replace(trace, all_heads=(odd,))
    sent = unpacked(payload(trace, View.within(trace, {"stage": "scaled"}), "en"))
    assert (list(sent["head"]["stages"]), sent["head"]["sums"], sent["view"]["stage"]) == (["weights"], None, "weights")


@given(st.integers(1, 20), st.integers(1, 20), st.integers(1, 7), st.integers(1, 7))
def test_pooling_keeps_each_blocks_largest(height, width, rows, columns):
    matrix = np.random.default_rng(0).normal(size=(height, width))
    blocks = [
        [matrix[i : i + rows, j : j + columns].max() for j in range(0, width, columns)] for i in range(0, height, rows)
    ]
    assert np.array_equal(pooled(matrix, rows, columns), blocks)


def test_arrays_that_differ_only_in_the_middle_are_both_packed():
    one, other = np.zeros(100), np.zeros(100)
    other[50] = 1
    assert [array.sum() for array in unpacked(pack([one, other, one.copy()]))] == [0, 1, 0]


FIELDS = st.sampled_from([field.name for field in dataclasses.fields(View)])
VALUES = (
    st.text(max_size=5)
    | st.integers(-2, 9).map(str)
    | st.sampled_from(["encoder", "lines", "0,1,3,2", "1,1", "²", "9" * 5000])
)


@given(st.dictionaries(FIELDS, VALUES))
def test_any_link_falls_back_to_a_view_that_exists(trace, wish):
    view = View.within(trace, wish)
    head = view.of(trace)
    assert view.query is view.key is None or 0 <= head.weights[view.query, view.key] <= 1
    assert unpacked(payload(trace, view, "zh"))["head"]["layer"] == head.layer
