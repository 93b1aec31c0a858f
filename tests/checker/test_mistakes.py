"""Each mistake in each style."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import viz_transformer as vt

from . import zoo

# The kinds that are faults only once the intent is stated.
ASKED = ("no causal mask", "no padding mask", "no scale", "no positions")
# Pairs whose second mistake has no effect until the first is mended.
BLURRED = (
    {"padding mask inverted", "cannot see itself"},
    {"mask after softmax", "padding on the query axis"},
)


def kinds(report):
    return {fault.kind for fault in report.faults}


@pytest.mark.parametrize(("style", "translates", "text"), list(zoo.cases()), ids=lambda value: str(value)[:14].strip())
def test_a_correct_model_passes_every_check(style, translates, text):
    report = zoo.report_on(text, translates)
    assert report.ok
    assert report.questions == report.unchecked == []
    assert len(report.passed) == 13 + translates


@pytest.mark.parametrize("mistake", zoo.MISTAKES)
def test_each_mistake_is_named_in_every_style(mistake):
    kind = zoo.MISTAKES[mistake][0]
    # torch's layer fills with -inf, so a row with no key is NaN. eval() does not reach into a plain list.
    effects = {"dropout-active"} if mistake == "plain list" else set()
    # One layout for each style, in turn. benchmarks/checker.py runs both.
    cases = {style: rest for style, *rest in sorted(zoo.cases(mistake), key=lambda case: (len(case[0]) + case[1]) % 2)}
    for style, (translates, text) in cases.items():
        report = zoo.report_on(text, translates)
        assert kinds(report) - effects - ({"nan"} - {kind} if "Multi" in style else set()) == {kind}, style
        assert report.passes <= 20
        fault = next(fault for fault in report.faults if fault.kind == kind)
        assert (fault.file, bool(fault.picture)) == ("homework.py", True)


@pytest.mark.parametrize("mistake", zoo.MISTAKES)
def test_with_nothing_stated_only_what_a_design_may_leave_out_is_not_a_fault(mistake):
    report = zoo.report_on(zoo.source("separate", mistake), True, expect=None)
    assert (zoo.MISTAKES[mistake][0] in kinds(report)) == (mistake not in ASKED)


@pytest.mark.parametrize("mistake", sorted(set(zoo.MISTAKES) - {"no scale", "no padding mask", "no causal mask"}))
def test_the_line_is_the_one_that_was_changed_or_the_one_that_applies_the_mask(mistake):
    text = zoo.source("separate", mistake)
    changed = {line.strip() for line in set(text.split("\n")) - set(zoo.source("separate").split("\n"))}
    fault = next(f for f in zoo.report_on(text, True).faults if f.kind == zoo.MISTAKES[mistake][0])
    code = text.split("\n")[fault.line - 1].strip()
    assert fault.places[0].code == code
    elsewhere = {"mask-inverted": "masked_fill", "padding-axis": "masked_fill", "sizes-ignored": "def __init__"}
    assert elsewhere[fault.kind] in code if fault.kind in elsewhere else code in changed


def test_a_mask_that_hides_nothing_lets_no_other_check_of_masks_pass():
    report = zoo.report_on(zoo.source("separate", "tiny fill"), True)
    assert {note.check for note in report.unchecked} == {"causal", "padding"}


@settings(max_examples=25)
@given(st.sampled_from(list(zoo.STYLES)), st.sampled_from(zoo.PAIRS))
def test_two_mistakes_at_once_are_both_named(style, pair):
    assume(set(pair) not in BLURRED and (text := zoo.source(style, *pair)))
    assert {zoo.MISTAKES[mistake][0] for mistake in pair} <= kinds(zoo.report_on(text, True))


@given(
    st.sampled_from(list(zoo.STYLES)),
    st.sampled_from([None, "causal mask inverted", "sees the next token", "join", "positions along the batch"]),
    st.integers(1, 5),
    st.tuples(st.integers(4, 9), st.integers(4, 9)),
    st.sampled_from([2, 4, 6]),
    st.booleans(),
)
def test_the_verdict_does_not_depend_on_the_sizes(style, mistake, batch, lengths, heads, translates):
    assume(text := zoo.source(style, *[mistake] * bool(mistake)))
    model = zoo.build(text, translates, heads=heads, layers=1)
    report = vt.check(model, *zoo.sentences(1 + translates, batch, lengths, padded=False), expect=zoo.INTENT)
    assert kinds(report) - {"nan"} == ({zoo.MISTAKES[mistake][0]} if mistake else set())
