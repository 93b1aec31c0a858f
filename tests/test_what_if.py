"""An altered run agrees with the same change made by hand, and touches nothing else."""

import copy
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import viz_transformer as vt
from viz_transformer.capture.altering import Alterer
from viz_transformer.capture.following import watch
from viz_transformer.model import Transformer
from viz_transformer.model.attention import MultiHeadAttention, attend
from viz_transformer.model.masks import causal_mask
from viz_transformer.trained.model import ready
from viz_transformer.ui import switches

from .families import FAMILIES

TEXT = "她昨天买了一辆红色的车。"
NUMBERS = "5 6 5 6 9 3"
load = cache(vt.load)


def chances(trace):
    return [p.probability for p in trace.streams["decoder"].predictions]


def same(one, other, atol=2e-5):
    assert one.output_text == other.output_text
    np.testing.assert_allclose(chances(one), chances(other), atol=atol)
    for a, b in zip(one.heads(), other.heads(), strict=True):
        if not a.is_off:
            np.testing.assert_allclose(a.weights, b.weights, atol=atol)


def head_off(module):
    module.decoder[2].cross_attention.output.weight[:, 4 * 32 : 5 * 32] = 0
    module.encoder[1].self_attention.output.weight[:, 2 * 32 : 3 * 32] = 0


def rescale(module):
    for part in module.modules():
        if isinstance(part, MultiHeadAttention):
            part.attend = lambda q, k, v, visible: attend(q * 0.05 * math.sqrt(32), k, v, visible)


def add_mask(module):
    for layer in module.encoder:
        layer.self_attention.attend = lambda q, k, v, visible: attend(q, k, v, causal_mask(q.size(-2)))


def block(module):
    visible = torch.ones(8, 12, 12, dtype=torch.bool)
    visible[2, 3, 2] = visible[:, 5, 11] = False
    module.encoder[1].self_attention.attend = lambda q, k, v, _: attend(q, k, v, visible)


@pytest.mark.parametrize(
    ("what_if", "by_hand"),
    [
        (vt.WhatIf(heads_off=[("cross", 2, 4), ["encoder", 1, 2]]), head_off),
        (vt.WhatIf(positions=False), lambda module: setattr(module, "positions", None)),
        (vt.WhatIf(scale=0.05), rescale),
        (vt.WhatIf(causal=True), add_mask),
        (vt.WhatIf(causal=False), lambda module: setattr(module, "config", replace(module.config, causal=False))),
        (vt.WhatIf(blocked=[("encoder", 1, 2, 3, 2), ("encoder", 1, None, 5, 11)]), block),
    ],
)
def test_it_agrees_with_the_change_made_by_hand(translator, what_if, by_hand):
    module = copy.deepcopy(translator.module)
    by_hand(module)
    altered = translator.trace(TEXT, what_if=what_if)
    same(altered, ready(replace(translator.stored, module=module)).trace(TEXT))
    assert altered.what_if == what_if
    assert all(head.explained for head in altered.heads())
    assert chances(altered) != chances(translator.trace(TEXT))


def test_an_empty_what_if_is_exactly_the_plain_trace(translator):
    plain, empty = translator.trace(TEXT), translator.trace(TEXT, what_if=vt.WhatIf())
    same(plain, empty, atol=0)
    assert empty.what_if is None


def test_threads_that_share_a_model_keep_their_own_what_ifs(translator):
    changes = [vt.WhatIf(), vt.WhatIf(positions=False), vt.WhatIf(scale=1), vt.WhatIf(heads_off=[("cross", 2, 4)])]
    before = copy.deepcopy(translator.module.state_dict())
    alone = [translator.trace("猫追狗", what_if=change) for change in changes]
    with ThreadPoolExecutor(8) as pool:
        sweeping = pool.submit(vt.sweep, translator, TEXT)
        together = list(pool.map(lambda change: translator.trace("猫追狗", what_if=change), changes * 6))
    for one, other in zip(alone * 6, together, strict=True):
        same(one, other, atol=0)
    assert sweeping.result() == vt.sweep(translator, TEXT)
    torch.testing.assert_close(translator.module.state_dict(), before, atol=0, rtol=0)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_switch_works_on_each_family(saved, family):
    model = vt.load(saved(family))
    target = {"target": NUMBERS} if "target" in model.options else {}

    def run(**change):
        trace = model.trace(NUMBERS, **target, what_if=vt.WhatIf(**change))
        assert all(head.explained for head in trace.heads())
        return trace

    plain = run()
    kind = plain.kinds[0]
    for kind_without in plain.kinds[:2]:  # equal tokens now get equal scores, wherever they stand
        gaps = [
            np.abs(np.subtract(*list(trace.head(0, 1, kind_without).steps.stages.values())[-2][3, [1, 3]]))
            for trace in (plain, run(positions=False))
        ]
        assert gaps[1] < 1e-5 < gaps[0]

    off = run(heads_off=[(kind, 0, 1)])
    assert not off.head(0, 1, kind).output.any()
    np.testing.assert_allclose(off.head(0, 2, kind).weights, plain.head(0, 2, kind).weights, atol=1e-5)
    assert run(blocked=[(kind, None, None, 3, 2)]).head(1, 0, kind).weights[3, 2] == 0
    if family != "opt":
        assert run(scale=0.7).head(1, 0, kind).scale == pytest.approx(0.7)
    if "decoder" in plain.kinds:
        head = run(causal=False).head(0, 0, "decoder")
        assert np.array_equal(head.visible, plain.head(0, 0, "decoder").visible | plain.head(0, 0, "decoder").visible.T)
    if "encoder" in plain.kinds:
        assert not np.triu(run(causal=True).head(1, 0, "encoder").weights, 1).any()


def test_without_its_mask_t5_gives_later_keys_their_own_bias(saved):
    model = vt.load(saved("t5"))
    head = model.trace(NUMBERS, NUMBERS, what_if=vt.WhatIf(causal=False)).head(1, 2, "decoder")
    bias = model.module.decoder.block[0].layer[0].SelfAttention.compute_bias(6, 6)[0, 2]
    np.testing.assert_allclose(head.bias, bias.detach(), atol=1e-6)


def test_gpt2_agrees_with_the_change_made_by_hand(saved):
    model, edited = vt.load(saved("gpt2")), vt.load(saved("gpt2"))
    with torch.no_grad():
        edited.module.transformer.wpe.weight.zero_()
        edited.module.transformer.h[0].attn.c_proj.weight[8:16] = 0
    what_if = vt.WhatIf(positions=False, heads_off=[("decoder", 0, 1)])
    same(model.trace(NUMBERS, generate=6, what_if=what_if), edited.trace(NUMBERS, generate=6))


def test_without_rotation_equal_tokens_have_equal_keys(translator):
    config = replace(translator.module.config, positions="rotary", latent_width=16, rotary_width=8, experts=3)
    stored = replace(translator.stored, module=Transformer(config).eval().requires_grad_(False))
    keys = [
        ready(stored).trace("猫猫猫", "a", what_if=vt.WhatIf(positions=on)).head(0, 0, "encoder").k
        for on in (True, False)
    ]
    assert np.allclose(keys[1][0], keys[1][2])
    assert not np.allclose(keys[0][0], keys[0][2])


@pytest.mark.parametrize(
    ("family", "change", "cause"),
    [
        ("gpt2", {"causal": True}, "causal already"),
        ("bert", {"causal": False}, "no causal mask"),
        ("t5", {"scale": 1}, "does not scale"),
        ("opt", {"scale": 1}, "scales q before"),
        ("gpt2", {"heads_off": [("encoder", 0, 0)]}, "no “encoder” attention"),
        ("gpt2", {"heads_off": [("decoder", 0, 6)]}, "heads from 0 to 5"),
        ("gpt2", {"heads_off": ("decoder", 0, 0)}, "is not a head"),
        ("gpt2", {"blocked": [("decoder", 0, 0, 6, 0)]}, "no position 6"),
        ("gpt2", {"scale": math.nan}, "number from 0"),
        ("gpt2", {"positions": "no"}, "True or False"),
    ],
)
def test_a_switch_that_cannot_apply_says_why(saved, family, change, cause):
    with pytest.raises(vt.InputError, match=cause):
        load(saved(family)).trace(NUMBERS, what_if=vt.WhatIf(**change))


def test_an_altered_run_is_marked_in_every_way_out(translator, tmp_path):
    trace = translator.trace("猫追狗", what_if=vt.WhatIf(positions=False))
    trace.save_html(tmp_path / "run.html")
    head = trace.heads()[0]
    assert "<mark>no positions</mark>" in (tmp_path / "run.html").read_text(encoding="utf-8")
    assert "positions=False" in repr(trace)
    for frame in (
        vt.table(head),
        vt.attention_map(trace, head, "mean").to_frame(),
        trace.to_frame(),
        vt.head_scores(trace),
    ):
        assert b"no positions" in vt.to_csv(frame)


numbers = st.integers(0, 30)
kinds = st.sampled_from(["encoder", "decoder", "cross"])


@given(
    st.builds(
        vt.WhatIf,
        heads_off=st.lists(st.tuples(kinds, numbers, numbers)),
        positions=st.booleans(),
        scale=st.none() | st.floats(0, 1000),
        causal=st.none() | st.booleans(),
        blocked=st.lists(st.tuples(kinds, st.none() | numbers, st.none() | numbers, numbers, numbers)),
    )
)
def test_a_what_if_survives_its_link(what_if):
    assert switches.from_link({k: v for k, v in switches.as_link(what_if).items() if v is not None}) == what_if


@pytest.mark.parametrize("name", ["translator", "gpt2", "bloom", "mixtral", "gpt_oss", "t5", "bart"])
def test_the_sweep_equals_one_altered_run_for_each_head(saved, name):
    model = load(name if name == "translator" else saved(name))
    text, target = ("猫追狗", "the cat") if name == "translator" else (NUMBERS, "7 8")
    options = {"target": target} if "target" in model.options else {}
    sweep, plain = vt.sweep(model, text, **options), model.trace(text, **options)
    assert sorted(sweep.without) == sorted(head.place for head in plain.heads())
    for place in list(sweep.without)[::5]:
        what_if = vt.WhatIf(heads_off=[place])
        if options:
            expected = np.log(chances(model.trace(text, **options, what_if=what_if))).sum()
        else:
            expected = np.log(chances(model.trace(f"{text} {sweep.output}", what_if=what_if))[-2])
        assert sweep.without[place] == pytest.approx(expected, abs=1e-4)
    assert sweep.to_frame().log_change.is_monotonic_increasing


def test_a_sweep_reports_progress_and_stops_when_told(translator):
    seen = []
    sweep = vt.sweep(translator, TEXT * 4, progress=lambda done, total: seen.append((done, total)) or done < 40)
    assert len(seen) > 1
    assert seen[-1] == (len(sweep.without), 72)
    assert seen[-2][0] < 40 <= len(sweep.without) < 72


def test_an_encoder_with_nothing_to_guess_cannot_be_swept(saved):
    with pytest.raises(vt.InputError, match=r"\[MASK\]"):
        vt.sweep(load(saved("bert")), NUMBERS)


def test_a_scale_reaches_an_attention_that_had_no_scale_and_no_mask():
    q, k, v = torch.randn(3, 1, 2, 4, 8, generator=torch.Generator().manual_seed(0))
    with watch(Alterer(vt.WhatIf(scale=0.1), [("encoder", 0)])):
        output = (q @ k.mT).softmax(-1) @ v
    torch.testing.assert_close(output, (0.1 * q @ k.mT).softmax(-1) @ v)
