"""What vt.check leaves behind, what it refuses, and how its report reads."""

import json
import pickle
import random
from html.parser import HTMLParser

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F

import viz_transformer as vt
from viz_transformer.checker.cases import CASES
from viz_transformer.checker.patterns import shape_of
from viz_transformer.checker.puzzles import CHANGES, puzzle
from viz_transformer.checker.report import Finding, Place, Report
from viz_transformer.course import PARTS
from viz_transformer.locales import wording

from . import zoo


class Restless(nn.Module):
    """It changes all that a forward pass can change."""

    def __init__(self, passes):
        super().__init__()
        self.embedding, self.norm = nn.Embedding(30, 8, max_norm=1), nn.BatchNorm1d(6)
        self.register_buffer("total", torch.zeros(()))
        self.maps, self.note = [], lambda: passes.append(1)

    def forward(self, ids, extra):
        self.note()
        extra += 1
        self.total += 1
        x = self.norm(self.embedding(ids)) * random.random() * np.random.rand()
        self.last = F.scaled_dot_product_attention(x, x, x, dropout_p=0.5)
        self.maps.append(self.last)
        return self.last


def test_a_check_leaves_everything_as_it_was_and_counts_its_passes():
    passes = []
    model, (ids,), extra = Restless(passes), zoo.sentences(1), torch.full((3,), 5.0)
    model.norm.eval()
    model.embedding.weight.grad = torch.ones(30, 8)
    before = pickle.dumps([{name: x.tolist() for name, x in model.state_dict().items()}, sorted(vars(model))])
    states = torch.get_rng_state(), random.getstate(), pickle.dumps(np.random.get_state())

    report = vt.check(model, ids, extra=extra, expect=zoo.INTENT)

    assert before == pickle.dumps([{name: x.tolist() for name, x in model.state_dict().items()}, sorted(vars(model))])
    assert states[0].equal(torch.get_rng_state())
    assert states[1:] == (random.getstate(), pickle.dumps(np.random.get_state()))
    assert (model.training, model.norm.training, model.maps, extra.tolist()) == (True, False, [], [5, 5, 5])
    assert model.embedding.weight.grad.eq(1).all()
    assert model.norm.weight.grad is None
    assert report.passes == len(passes) <= 20


def test_the_evidence_is_the_models_own_weights():
    model, (ids,) = (
        zoo.build(zoo.source("separate", "sees the next token"), False, layers=1),
        zoo.sentences(1, 1, padded=False),
    )
    (fault,) = vt.check(model, ids).faults
    head = vt.capture(model, ids).head(layer=0, head=0)
    found, wanted = (np.nan_to_num(np.array(m.cells, float)) for m in (fault.picture.found, fault.picture.wanted))
    np.testing.assert_allclose(found, head.weights, atol=1e-6)
    assert f"{head.weights[0, 1]:.0%}" in fault.said("evidence")
    mended = zoo.build(zoo.source("separate"), False, layers=1)
    np.testing.assert_allclose(wanted, vt.capture(mended, ids).head(layer=0, head=0).weights, atol=1e-6)


def test_a_nan_that_is_wiped_out_is_not_the_one_that_is_blamed():
    def model(x):
        weights = (x @ x.mT / 2).masked_fill(torch.arange(5)[:, None] > 3, -torch.inf).softmax(-1).nan_to_num()
        return torch.log(weights @ x - 9) * 2

    (fault,) = (fault for fault in vt.check(model, torch.ones(1, 5, 4)).faults if fault.kind == "nan")
    assert fault.details["call"] == "log"
    assert fault.places[0].code == "return torch.log(weights @ x - 9) * 2"


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("F.softmax", "F.sofmax", "“sofmax” may be a misspelling of “softmax”"),
        ("return self.o(", "return self.oo(", "“oo” may be a misspelling of “o”"),
        ("self.embed(target)", "self.embed(traget)", "“traget” may be a misspelling of “target”"),
        ("math.sqrt(self.d)", "torch.sqrt(self.d)", "math.sqrt(d_k)"),
        ("torch.matmul(weights, v)", "torch.matmul(weights. v)", "“weights, v”"),
        ("return self.o(", "self.o(", "Attention.forward returns nothing"),
        ("def forward(self, x, source", "def foward(self, x, source", "no method named forward"),
        ("-1, self.h, self.d)", "-1, self.h, self.w / self.h)", "Divide with //"),
        (".reshape(x.shape)", ".view(x.shape)", "contiguous()"),
        ("k.transpose(-2, -1)", "k", "K needs its transpose"),
    ],
)
def test_a_slip_that_crashes_gets_its_own_error_and_a_hint(old, new, hint):
    (fault,) = zoo.report_on(zoo.source("separate").replace(old, new), False).faults
    assert (fault.kind, fault.file) == ("crash", "homework.py")
    assert "Error: " in fault.message
    assert hint in fault.said("mend")


def test_a_crash_shows_the_shapes_on_its_line_and_what_was_found_before():
    text = zoo.source("separate", "root of d_model").replace(
        "nn.Linear(width, vocabulary)", "nn.Linear(512, vocabulary)"
    )
    crash, scale = zoo.report_on(text, False).faults
    assert crash.said("evidence") == "On that line: self.out 512 → 30, x (2, 6, 24)"
    assert scale.kind == "wrong-scale"


def test_a_forward_that_returns_nothing():
    text = zoo.source("separate").replace("return self.out(x)", "self.out(x)")
    (fault,) = zoo.report_on(text, False).faults
    assert (fault.kind, fault.places[0].code) == ("returns-nothing", "self.out(x)")


def test_an_argument_that_is_never_read_is_a_question_when_its_value_is_not_known():
    text = zoo.source("separate", "size ignored").replace("self.width, self.heads, self.inner, self.crosses =", "#")
    report = zoo.report_on(text, False)
    assert [question.message for question in report.questions] == ["Block takes inner, and never uses it."]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: vt.check(nn.Linear(4, 4), torch.ones(2, 3, 4)), "No attention was found"),
        (lambda: vt.check(nn.Transformer, torch.ones(2, 3, 4)), "needs a built model"),
        (lambda: vt.check("model.py"), "not str"),
        (lambda: vt.check(nn.Identity(), 1, expect={"causal": True}), "not dict"),
        (lambda: vt.Expect(causal="yes"), "True, False or None"),
        (lambda: vt.Expect(pad_id="<pad>"), "whole number"),
        (lambda: Report("x").text("fr"), "fr"),
        (lambda: Report("x").save_html("no/such/folder/report.html"), "Cannot write"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(vt.InputError, match=words):
        call()


def test_every_case_has_its_wording_and_a_lesson_that_exists():
    for name, case in CASES.items():
        assert {"message", "evidence", "mend", *["fine"] * bool(case.intent)} <= set(wording("en")[f"check_{name}"])
        assert case.check in wording("en")["check_names"]
        assert case.lesson in (None, *PARTS)


@pytest.mark.parametrize("number", range(1, len(CHANGES) + 1))
def test_each_puzzle_has_a_fault_on_the_line_that_it_changes_and_reads_in_both_languages(number):
    broken, mended = puzzle(number), puzzle(number, mended=True)
    assert broken.lines[: broken.answer - 1] == mended.lines[: broken.answer - 1]
    assert broken.lines[broken.answer - 1] != mended.lines[broken.answer - 1]
    assert mended.report.ok
    assert broken.fault.picture.found.cells != broken.fault.picture.wanted.cells
    for language in ("en", "zh"):
        assert broken.fault.said("mend", language) in broken.report.text(language)
        as_json = json.loads(json.dumps(broken.report.to_dict(language), allow_nan=False))
        assert broken.fault.kind in {fault["kind"] for fault in as_json["faults"]}


class Texts(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@given(st.text("<>&\"'/{}% abscript\x1b", min_size=1))
def test_a_learners_text_stays_text(text):
    def report(text):
        finding = Finding("returns_nothing", [Place("a.py", 1, text)], {"cls": text})
        return Report("a.py", faults=[finding])

    page = Texts(report(text)._repr_html_())
    assert page.tags == Texts(report("x")._repr_html_()).tags
    assert page.text.count(text) >= 2
    assert "\x1b" not in report(text).text()


@given(st.integers(4, 12), st.integers(-1, 1), st.integers(0, 8), st.booleans(), st.booleans())
def test_padding_does_not_change_the_name_of_a_triangle(real, diagonal, pads, on_the_left, both_axes):
    keys = np.array([True] * real + [False] * pads)[:: -1 if on_the_left else 1]
    box = keys & (keys[:, None] | (not both_axes))
    triangle = np.tri(len(keys), k=diagonal, dtype=bool)
    assert shape_of((triangle & box)[None])[0] == ["misses_self", "causal", "sees_next"][diagonal + 1]
    assert shape_of((triangle.T & box)[None])[0] == "causal_inverted"
    assert shape_of(box[None])[0] == "open"
