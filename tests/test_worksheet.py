import re

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import viz_transformer as vt
from viz_transformer.cli import main
from viz_transformer.worksheet.exercise import LARGEST_SCORE, exercises
from viz_transformer.worksheet.sheet import document


def printed(page, name):
    [table, *_] = re.findall(rf'<table data-matrix="{name}">(.*?)</table>', page)
    rows = [re.findall(r"<td>(.*?)</td>", row) for row in table.split("<tr>")]
    return [row for row in rows if row]


@given(st.lists(st.sampled_from(["猫", "追", "dog", "a"]), min_size=2, max_size=6), st.integers(0, 999), st.booleans())
def test_the_key_follows_from_the_printed_numbers(words, seed, masked):
    made = list(exercises(" ".join(words), seed=seed, masked=masked))
    sheet, key = (document(made, "zh", key=key, seed=seed) for key in (False, True))
    x, *weights = (torch.tensor(np.array(printed(sheet, name), float)) for name in ("x", "w_q", "w_k", "w_v"))
    q, k, v = (x @ weight for weight in weights)
    expected = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=masked)
    np.testing.assert_allclose(np.array(printed(key, "output"), float), expected, atol=0.0051)
    assert (q @ k.T).max() <= LARGEST_SCORE
    assert not any(
        cell for name in ("q", "scores", "weights", "output") for row in printed(sheet, name) for cell in row
    )


def test_each_student_gets_other_numbers_and_the_same_seed_the_same():
    def class_set(seed, students):
        return [(e.x.tolist(), e.joined.tolist()) for e in exercises("猫追狗", seed=seed, students=students, heads=2)]

    assert len({str(numbers) for numbers in class_set(1, 300)}) == 300
    assert class_set(1, 30)[:5] == class_set(1, 5) != class_set(2, 5)


def test_a_teachers_text_stays_text():
    page = document(exercises("a <b> c"), "en", key=False, seed=0)
    assert "<b>" not in page
    assert "<th>&lt;</th>" in page


@pytest.mark.parametrize("text", ["a", "。", "我爱自然语言处理", "a " + "b" * 21])
def test_a_text_that_does_not_fit_is_refused(text):
    with pytest.raises(vt.InputError, match="2 to 6"):
        next(exercises(text))


def test_the_command_writes_sheets_and_keys_and_overwrites_neither(tmp_path, capsys):
    command = ["worksheet", "猫追狗", "-o", str(tmp_path / "w.html"), "--students=3", "--heads=2"]
    assert (main(command), main(command)) == (0, 2)
    assert "exists already" in capsys.readouterr().err
    assert [(tmp_path / name).read_text("utf-8").count("<section") for name in ("w.html", "w-keys.html")] == [6, 6]
