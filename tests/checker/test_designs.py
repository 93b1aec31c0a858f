"""Bare layers and unusual designs: the sound ones pass, and their mistakes are named."""

import math

import pytest
import torch
import transformers
from torch import nn
from torch.nn import functional as F

import viz_transformer as vt
from viz_transformer.model import Config, Transformer

from .. import families, styles

B, T, W, H, D = 2, 6, 16, 4, 4
TRIL = torch.ones(T, T).tril()
REAL = (torch.arange(T) < torch.tensor([[T], [4]]))[:, None, None, :]
INTENT = vt.Expect(causal=True, scaled=True, positions=True)


def vectors(*shape):
    return torch.randn(shape or (B, T, W), generator=torch.Generator().manual_seed(sum(shape)))


def cases(report):
    assert not [note.message for note in report.unchecked if note.phrase.key.endswith("failed")]
    return {fault.case for fault in report.faults}


class Layer(nn.Module):
    """Self-attention whose way from the scaled scores to the weights is `weigh`."""

    def __init__(self, weigh):
        super().__init__()
        torch.manual_seed(0)
        self.weigh, self.qkv, self.out = weigh, nn.Linear(W, 3 * W), nn.Linear(W, W)

    def forward(self, x):
        q, k, v = self.qkv(x).unflatten(-1, (3, H, D)).permute(2, 0, 3, 1, 4)
        return self.out((self.weigh(q @ k.mT / 2) @ v).transpose(1, 2).flatten(2))


def renormalised(weights):
    return weights / weights.sum(-1, keepdim=True)


def row_by_row(scores):
    for query in range(T):
        scores[:, :, query, query + 1 :] = -math.inf
    return scores.softmax(-1)


def through_views(scores):
    for sentence in scores:
        sentence.masked_fill_(TRIL == 0, -1e9)
    return scores.softmax(-1)


def zeros_as_mask(scores):
    scores = scores.tril()
    return scores.masked_fill(scores == 0, -math.inf).softmax(-1)


SOUND = {
    "mask, then renormalise": lambda s: renormalised(s.softmax(-1) * TRIL),
    "masked powers": lambda s: renormalised(s.exp() * TRIL),
    "multiply and subtract": lambda s: (s * TRIL - 1e10 * (1 - TRIL)).softmax(-1),
    "log of the mask": lambda s: (TRIL.log() + s).softmax(-1),
    "fill of -100": lambda s: (s - 100 * (1 - TRIL)).softmax(-1),
    "mask shaped from the scores": lambda s: s.masked_fill(torch.ones_like(s).triu(1).bool(), -1e9).softmax(-1),
    "term shaped from the scores": lambda s: (s + torch.full_like(s, -math.inf).triu(1)).softmax(-1),
    "where": lambda s: torch.where(TRIL > 0, s, -9e15 * torch.ones_like(s)).softmax(-1),
    "transposed twice": lambda s: s.mT.masked_fill(TRIL.T == 0, -1e9).softmax(-2).mT,
    "window": lambda s: s.masked_fill(TRIL.triu(-1) == 0, -1e9).softmax(-1),
    "padding on both axes": lambda s: s.masked_fill(~(REAL & REAL.mT & (TRIL > 0)), -math.inf).softmax(-1).nan_to_num(),
    "padding's rows zeroed": lambda s: s.masked_fill(~(REAL & (TRIL > 0)), -1e9).softmax(-1) * REAL.mT,
    "through .data": lambda s: (s.data.masked_fill_(TRIL == 0, -1e4), s)[1].softmax(-1),
    "row by row": row_by_row,
    "through views": through_views,
    "zeros as the mask": zeros_as_mask,
}
WRONG = {
    "late, by product": (lambda s: s.softmax(-1) * TRIL, "mask_late"),
    "tiny fill through .data": (lambda s: (s.data.masked_fill_(TRIL == 0, -1e-9), s)[1].softmax(-1), "weak_fill"),
    "late, by tril": (lambda s: s.softmax(-1).tril(), "mask_late"),
    "late, with -1e9": (lambda s: s.softmax(-1).masked_fill(TRIL == 0, -1e9), "mask_late"),
    "tril of the scores": (lambda s: s.tril().softmax(-1), "weak_fill"),
    "lost minus sign": (lambda s: s.masked_fill(TRIL == 0, 1e9).softmax(-1), "weak_fill"),
    "bool mask added": (lambda s: (s + (TRIL == 0)).softmax(-1), "weak_term"),
    "tiny term": (lambda s: (s + (1 - TRIL) * -1e-9).softmax(-1), "weak_term"),
    "sum thrown away": (lambda s: (s + TRIL.log(), s)[1].softmax(-1), "discarded"),
    "term inverted": (lambda s: (s + TRIL * -1e9).softmax(-1), "causal_inverted"),
    "padding inverted": (lambda s: s.masked_fill(REAL, -1e9).softmax(-1), "padding_inverted"),
    "padding's rows": (lambda s: s.masked_fill(~REAL.mT, -1e9).softmax(-1), "padding_rows"),
    "over the heads": (lambda s: s.softmax(1), "softmax_axis"),
    "scaled afterwards": (lambda s: (2 * s).softmax(-1) / 2, "scale_late"),
    "dropout by hand": (lambda s: s.softmax(-1) * (torch.rand_like(s) > 0.2) / 0.8, "dropout"),
}


@pytest.mark.parametrize("name", SOUND)
def test_every_sound_way_to_mask_passes(name):
    report = vt.check(Layer(SOUND[name]), vectors(), expect=vt.Expect(causal=True, scaled=True))
    assert cases(report) == set()
    assert {"causal", "softmax", "split", "join", "scale"} <= {note.check for note in report.passed}


@pytest.mark.parametrize("name", WRONG)
def test_what_no_design_does_is_a_fault_with_nothing_stated(name):
    weigh, case = WRONG[name]
    assert cases(vt.check(Layer(weigh), vectors())) == {case}


@pytest.mark.parametrize("x", [torch.ones(B, T, W), torch.zeros(1, T, W), vectors(1, 1, W), vectors(4, 4, W)])
def test_dull_inputs_raise_no_alarm_and_hide_no_wrong_axis(x):
    assert cases(vt.check(Layer(lambda s: s.softmax(-1)), x)) == set()
    assert cases(vt.check(Layer(lambda s: s.softmax(-2)), x)) == {"softmax_axis"}


def test_what_a_design_may_leave_out_is_a_question_until_it_is_stated():
    layer = Layer(lambda s: (2 * s).softmax(-1))
    lacking = {"mask-missing", "wrong-scale", "positions-missing"}
    asked = vt.check(layer, vectors())
    assert (asked.faults, {question.kind for question in asked.questions}) == ([], lacking)
    assert {fault.kind for fault in vt.check(layer, vectors(), expect=INTENT).faults} == lacking
    accepted = vt.check(layer, vectors(), expect=vt.Expect(causal=False, scaled=False, positions=False))
    assert accepted.faults == accepted.questions == []


def test_a_mask_that_hides_the_start_of_every_sentence_is_a_question():
    report = vt.check(Layer(lambda s: s.masked_fill(REAL[1:], -1e9).softmax(-1)), vectors())
    assert report.faults == []
    assert "padding_first" in {question.case for question in report.questions}


def test_a_batch_as_large_as_the_shifted_sentence_is_not_taken_for_it():
    layer, embedding = Layer(SOUND["window"]), nn.Embedding(9, W)
    ids = torch.arange(T * (T + 1)).view(T, T + 1) % 9
    assert cases(vt.check(lambda ids: layer(embedding(ids[:, :-1])), ids, expect=vt.Expect(causal=True))) == set()


def test_a_function_of_q_k_and_v():
    def attention(q, k, v, mask, fill):
        return ((q / math.sqrt(D)) @ k.mT).masked_fill(mask == 0, fill).softmax(-1) @ v

    q, k, v = vectors(3, B, H, T, D)
    intent = vt.Expect(causal=True, scaled=True)
    assert cases(vt.check(attention, q, k, v, TRIL, fill=-1e9, expect=intent)) == set()
    assert cases(vt.check(attention, q, k, v, TRIL.T, fill=-1e9)) == {"causal_inverted"}
    assert cases(vt.check(attention, q[0, 0], k[0, 0], v[0, 0], TRIL, fill=0)) == {"weak_fill"}


def test_tokens_as_columns():
    def attention(x, axis):
        q, k, v = vectors(3, D, W) @ x
        return v @ (k.T @ q / 2).masked_fill(TRIL.T == 0, -1e9).softmax(axis)

    assert cases(vt.check(attention, vectors(W, T), 0, expect=vt.Expect(causal=True, scaled=True))) == set()
    assert cases(vt.check(attention, vectors(W, T), 1)) == {"softmax_axis"}


def test_heads_must_leave_the_batch_in_the_order_in_which_they_joined_it():
    def attention(x, join):
        q = torch.cat(x.chunk(H, dim=-1))
        return join(F.scaled_dot_product_attention(q, q, q))

    assert cases(vt.check(attention, vectors(), lambda y: torch.cat(y.chunk(H), dim=-1))) == set()
    tokens_first = lambda y: y.view(H, B, T, D).permute(2, 1, 0, 3)  # noqa: E731
    assert cases(vt.check(attention, vectors(), lambda y: tokens_first(y).reshape(T, B, W))) == set()
    assert cases(vt.check(attention, vectors(), lambda y: tokens_first(y).reshape(B, T, W))) == {"join"}
    assert cases(vt.check(attention, vectors(), lambda y: y.view(B, H, T, D).transpose(1, 2).flatten(2))) == {
        "join_batch"
    }


def test_a_cache_that_is_passed_in_stays_empty():
    model, cache = families.build("gpt2"), transformers.DynamicCache()
    assert cases(vt.check(model, torch.arange(3, 9)[None], past_key_values=cache, expect=INTENT)) == set()
    assert cache.get_seq_length() == 0


def test_heads_that_attend_to_each_other_in_place_of_the_tokens():
    project = nn.Linear(W, W)

    def attention(x):
        q = project(x).view(B, T, H, D)
        return ((q @ q.mT / 2).softmax(-1) @ q).reshape(B, T, W)

    assert "split" in cases(vt.check(attention, vectors()))


@pytest.mark.parametrize("heads", [1, 2])
def test_a_classifier_may_flatten_the_sentence(heads):
    last = nn.Linear(T * W, 2)

    def classifier(x):
        q = x.unflatten(-1, (heads, -1)).transpose(1, 2)
        return last(F.scaled_dot_product_attention(q, q, q).transpose(1, 2).flatten(1))

    assert cases(vt.check(classifier, vectors(T, T, W))) == set()


@pytest.mark.filterwarnings("ignore:enable_nested_tensor")
@pytest.mark.parametrize("batch_first", [False, True])
def test_torchs_own_transformer(batch_first):
    model = nn.Transformer(W, H, 2, 2, 32, batch_first=batch_first)
    x = vectors() if batch_first else vectors().transpose(0, 1)
    padding = dict.fromkeys(["src_key_padding_mask", "memory_key_padding_mask"], ~REAL[:, 0, 0])
    intent = vt.Expect(causal=True, scaled=True)
    assert cases(vt.check(model, x, x, tgt_mask=TRIL.log(), expect=intent, **padding)) == set()
    assert cases(vt.check(model, x, x + 1, tgt_mask=TRIL.log(), tgt_is_causal=True, expect=intent)) == set()
    assert cases(vt.check(lambda x: model(x, x + 1), x)) == set()
    assert cases(vt.check(model, x, x + 1, expect=intent)) == {"not_causal"}
    (fault,) = vt.check(model, x, x + 1, tgt_mask=TRIL).faults
    assert (fault.case, fault.file) == ("weak_term", __file__)
    assert "causal_inverted" in cases(vt.check(model, x, x + 1, tgt_mask=TRIL.bool()))


@pytest.mark.parametrize("batch", [1, 3, T])
def test_a_forgotten_batch_first(batch):
    class Classifier(nn.Module):
        def __init__(self):
            super().__init__()
            self.words, self.places, self.layer = (
                nn.Embedding(9, W),
                nn.Embedding(T, W),
                nn.TransformerEncoderLayer(W, H, 8),
            )

        def forward(self, ids):
            return self.layer(self.words(ids) + self.places.weight)

    assert cases(vt.check(Classifier(), torch.arange(batch * T).view(batch, T) % 9)) == {"positions_batch"}


@pytest.mark.parametrize(
    ("order", "expected"),
    [("xmm", set()), ("mxx", {"cross_swapped"}), ("mmx", {"cross_swapped"}), ("xxx", {"encoder_unused"})],
)
def test_a_decoder_layer_on_its_own(order, expected):
    own, cross = (nn.MultiheadAttention(W, H, batch_first=True) for _ in range(2))

    def layer(x, memory):
        x = x + own(x, x, x)[0]
        return x + cross(*({"x": x, "m": memory}[side] for side in order))[0]

    assert cases(vt.check(layer, vectors(), vectors() + 1)) == expected


@pytest.mark.parametrize("style", styles.STYLES, ids=lambda style: style.__name__)
def test_the_styles_that_capture_knows(style):
    assert cases(vt.check(styles.Homework(style), torch.arange(B * T).view(B, T), expect=INTENT)) == set()


def test_the_sample(translator):
    source = torch.tensor([[9, 40, 7, 5, 88], [12, 61, 30, 0, 0]])
    intent = vt.Expect(causal=True, scaled=True, positions=True, pad_id=0)
    report = vt.check(translator.module, source, source[:, :4] + 1, expect=intent)
    assert report.faults == report.questions == []
    assert {"causal", "padding", "cross", "positions", "reach"} <= {note.check for note in report.passed}


@pytest.mark.parametrize("layers", [(2, 0), (0, 2), (1, 2)])
@pytest.mark.parametrize(
    "design",
    [
        {"positions": "learned", "norm_first": True, "activation": "gelu"},
        {"positions": "buckets", "norm": "rms", "scaled": False},
        {"positions": "rotary", "key_value_heads": 2, "activation": "swiglu"},
        {"positions": "rotary", "latent_width": 12, "rotary_width": 4, "experts": 16},
    ],
    ids=lambda design: list(design)[1],
)
def test_the_textbooks_designs(layers, design):
    torch.manual_seed(0)
    model = Transformer(Config(30, 32, 4, *layers, 16, **design))
    ids = torch.arange(3, 15).view(B, T)
    intent = vt.Expect(causal=layers[1] > 0, scaled=design.get("scaled", True), positions=True, pad_id=0)
    report = vt.check(model, *([ids, ids[:, :4]] if all(layers) else [ids]), expect=intent)
    assert cases(report) == set()
    assert report.questions == []
    assert {"positions", "padding", "split", "join", "reach"} <= {note.check for note in report.passed}


@pytest.mark.parametrize("family", ["bert", "gpt2", "bloom", "mixtral", "gemma2", "gpt_oss", "deepseek_v3", "t5"])
def test_no_family_has_a_fault(family):
    model, ids = families.build(family), torch.arange(3, 17).view(2, 7)
    ids[1, -2:] = 0
    more = {"decoder_input_ids": ids[:, :5] + 1} if model.config.is_encoder_decoder else {}
    intent = vt.Expect(causal="bert" not in family, positions=True, pad_id=0)
    report = vt.check(model, ids, attention_mask=(ids != 0).long(), expect=intent, **more)
    assert cases(report) == set()
    assert {question.kind for question in report.questions} <= {"wrong-scale"}
