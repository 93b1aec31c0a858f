import csv
import dataclasses
import io

import numpy as np
import pandas as pd
import pytest

import viz_transformer as vt
from viz_transformer.tables import MATRICES


@pytest.mark.parametrize("matrix", MATRICES)
def test_every_matrix_survives_the_trip_through_csv(trace, matrix):
    frame = vt.table(trace.head(1, 2, "cross"), matrix)
    back = pd.read_csv(io.BytesIO(vt.to_csv(frame)), index_col=0, encoding="utf-8-sig")
    assert np.array_equal(back.to_numpy(frame.dtypes.iloc[0]), frame.to_numpy())
    assert list(back.index) == list(frame.index)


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
    with pytest.raises(vt.InputError, match="cannot be shown"):
        vt.table(head, "scaled")
