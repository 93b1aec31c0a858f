import csv
import dataclasses
import io

import numpy as np
import pandas as pd
import pytest

import viz_transformer as vt


def test_every_matrix_survives_the_trip_through_csv(trace):
    head = trace.head(1, 2, "cross")
    assert {"weights", "scores", "scaled", "masked", "q", "x_k", "w_v", "positions"} <= set(vt.matrices(head))
    for matrix in vt.matrices(head):
        frame = vt.table(head, matrix)
        back = pd.read_csv(io.BytesIO(vt.to_csv(frame)), index_col=0, encoding="utf-8-sig")
        assert np.array_equal(back.to_numpy(frame.dtypes.iloc[0]), frame.to_numpy())
        assert list(back.index) == list(frame.index)


def test_the_tidy_frame_has_a_row_for_each_cell(translator):
    trace = translator.trace("猫追狗")
    frame, head = trace.to_frame(), trace.head(2, 5, "cross")
    assert len(frame) == sum(head.weights.size for head in trace.heads())
    (row,) = frame.query("kind == 'cross' and layer == 2 and head == 5 and query == 3 and key == 1").itertuples()
    assert (row.query_token, row.key_token, row.visible) == (head.query_tokens[3], "追", True)
    assert (row.score, row.weight) == (head.scores[3, 1], head.weights[3, 1])
    assert set(trace.to_frame(kinds="decoder", layers=[1]).layer) == {1}
    with pytest.raises(vt.InputError, match=r"layer \[7\]"):
        trace.to_frame(layers=[7])


def test_repeated_words_keep_their_own_rows_and_columns(translator):
    head = translator.trace("the dog saw the other dog").head(0, 0, "encoder")
    frame = vt.table(head)
    assert frame.index.is_unique
    assert frame.columns.is_unique
    assert np.array_equal(frame, head.weights)


def test_excel_finds_chinese_and_no_formula_number_or_date(translator):
    data = vt.to_csv(vt.table(translator.trace("hello", target="=1+1 -猫 @9, 007").head(0, 0, "decoder"), "masked"))
    assert data.startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert any(label.endswith("猫") for label in header)
    assert all(label.startswith("[") for label in header[1:] + [row[0] for row in rows])
    assert rows[0][2] == "−∞"


def test_steps_that_miss_the_weights_are_not_offered(trace):
    head = dataclasses.replace(trace.heads()[0], weights=trace.heads()[1].weights)
    assert np.array_equal(vt.table(head), head.weights)
    with pytest.raises(vt.InputError, match="no matrix"):
        vt.table(head, "scaled")
