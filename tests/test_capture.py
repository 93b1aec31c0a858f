import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F

import viz_transformer as vt
from viz_transformer.capture.following import watch

from .styles import STYLES, Homework, at


@pytest.mark.parametrize("style", STYLES)
@given(batch=st.integers(1, 3), length=st.integers(2, 5))
def test_every_way_of_writing_attention_gives_the_same_trace(style, batch, length):
    ids = torch.randint(20, (batch, length), generator=torch.Generator().manual_seed(length))
    expected, model = vt.capture(Homework(at), ids[:1]), Homework(style)
    trace = vt.capture(model, ids)
    assert [(h.kind, h.layer, h.head) for h in trace.heads()] == [("decoder", i, j) for i in range(2) for j in range(3)]
    for ours, theirs in zip(trace.heads(), expected.heads(), strict=True):
        assert (ours.explained, ours.scale) == (True, pytest.approx(0.5))
        assert np.array_equal(ours.visible, np.tri(length))
        for name in ("q", "k", "v", "weights", "output"):
            np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-4)
    made = trace.head(1, 2).origin("k").projection
    assert np.array_equal(made.weight, model.layers[1].weight[20:24].detach().T)
    assert np.array_equal(trace.streams["decoder"].positions, model.codes[0, :length])


def test_watching_never_changes_the_result(small):
    source, target = torch.tensor([[5, 6, 7]]), torch.tensor([[3, 8]])
    with watch() as attentions:
        watched = small(source, target)
    assert torch.equal(watched, small(source, target))
    assert len(attentions) == 6


def test_padding_does_not_move_the_real_tokens(small):
    alone = vt.capture(small, torch.tensor([[5, 6]]), torch.tensor([[3, 8]]))
    padded = vt.capture(small, torch.tensor([[5, 6, 0, 0], [7, 8, 9, 9]]), torch.tensor([[3, 8, 0], [3, 4, 5]]))
    for one, other in zip(alone.heads(), padded.heads(), strict=True):
        np.testing.assert_allclose(other.weights[:2, :2], one.weights, atol=1e-6)
        assert not other.visible[:, 2:].any()


@pytest.mark.parametrize("batch_first", [True, False])
@pytest.mark.parametrize("need_weights", [True, False])
def test_multihead_attention_is_opened_and_never_averaged(batch_first, need_weights):
    torch.manual_seed(0)
    module, x = nn.MultiheadAttention(16, 4, batch_first=batch_first), torch.randn(3, 5, 16)
    x = x if batch_first else x.transpose(0, 1)
    mask = {"key_padding_mask": torch.arange(5).expand(3, 5) > 3}
    trace = vt.capture(module, x, x, x, need_weights=need_weights, **mask)
    expected = module(x, x, x, average_attn_weights=False, **mask)[1][0].detach()
    np.testing.assert_allclose([head.weights for head in trace.heads("encoder")], expected, atol=1e-6)
    assert all(head.explained and not head.visible[:, 4].any() for head in trace.heads())
    assert np.array_equal(trace.head(0, 1).origin("v").projection.x, x[0] if batch_first else x[:, 0])


def test_torch_transformer_has_three_kinds_and_takes_labels():
    module = nn.Transformer(16, 4, 2, 3, 32, batch_first=True).eval()
    source = torch.randn(2, 3, 16)
    padding = torch.tensor([[False, False, True]] * 2)
    trace = vt.capture(module, source, source, src_key_padding_mask=padding, tokens="abc", target_tokens="xyz")
    assert [len(trace.layers(kind)) for kind in ("encoder", "decoder", "cross")] == [2, 3, 3]
    assert all(head.explained for head in trace.heads())
    assert (trace.head(2, 3, "cross").query_tokens, trace.head(2, 3, "cross").key_tokens) == (list("xyz"), list("abc"))
    with pytest.raises(vt.InputError, match=r"2 labels.*3"):
        vt.capture(module, source, source, tokens=["a", "b"])


def test_a_mask_is_not_guessed_from_the_size_of_scores():
    def attend(q, k):
        return (q @ k.T).masked_fill(torch.tensor([False, False, True]), -torch.inf).softmax(-1) @ torch.eye(3)

    head = vt.capture(attend, torch.ones(1, 1), torch.tensor([[-200000.0], [-200001], [0]])).heads()[0]
    assert head.visible.tolist() == [[True, True, False]]
    assert head.steps.weights[0] == pytest.approx([0.731, 0.269, 0], abs=1e-3)


@pytest.mark.parametrize("odd", [lambda s: s.softmax(-2), lambda s: s.relu().softmax(-1), lambda s: s.softmax(-1) * 2])
def test_unknown_steps_keep_the_models_weights_and_say_so(odd):
    x = torch.randn(4, 3, generator=torch.Generator().manual_seed(0))
    head = vt.capture(lambda x: odd(x @ x.T) @ x, x).heads()[0]
    assert np.array_equal(head.weights, odd(x @ x.T))
    assert not head.explained


def test_slices_of_one_input_are_self_attention_and_compiled_modules_are_opened():
    x = torch.randn(2, 5, 16)
    trace = vt.capture(torch.compile(nn.MultiheadAttention(16, 4), backend="eager"), x[0], x[0], x[0])
    assert (trace.kinds, len(trace.heads())) == (["encoder"], 4)


def test_no_attention_is_an_error():
    with pytest.raises(vt.InputError, match="No attention"):
        vt.capture(nn.Sequential(nn.Linear(3, 3), nn.Softmax(-1)), torch.ones(2, 3))


def test_the_module_is_left_as_it_was_also_after_an_exception():
    model, ids = Homework(at), torch.tensor([[1, 5, 3]])
    model.layers[0].eval()
    before, random_state = pickle.dumps(model), torch.get_rng_state()
    first, second = vt.capture(model, ids), vt.capture(model, ids)
    with pytest.raises(IndexError):
        vt.capture(model, ids + 100)
    assert [part.training for part in model.modules()] == [part.training for part in pickle.loads(before).modules()]
    assert len(pickle.dumps(model)) == len(before)
    assert torch.equal(random_state, torch.get_rng_state())
    assert np.array_equal(first.head(1, 0).weights, second.head(1, 0).weights)  # so dropout was off
    assert torch.is_grad_enabled()
    assert not torch.overrides.has_torch_function([ids])


def test_a_trace_is_not_changed_by_what_happens_afterwards():
    model, x = Homework(at), torch.randn(1, 2, 3, 4)
    bare, trained = vt.capture(F.scaled_dot_product_attention, x, x, x), vt.capture(model, torch.tensor([[1, 5]]))
    x.zero_()
    model.layers[0].weight.data += 1
    assert bare.head(0, 1).q.any()
    assert trained.head(0, 0).origin("q") is None  # the new weights would not give the old q
