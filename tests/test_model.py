import pytest
import torch
from torch import nn

from viz_transformer.model import Config, greedy_decode
from viz_transformer.model.attention import attend, softmax_over
from viz_transformer.model.cache import KeyValueCache
from viz_transformer.model.masks import causal_mask
from viz_transformer.model.positions import sinusoids

SOURCE = torch.tensor([[5, 6, 7, 8, 9], [10, 11, 0, 0, 0]])
TARGET = torch.tensor([[3, 12, 13, 14], [3, 15, 0, 0]])


def copy_layer(ours, theirs):
    attentions = {"self_attention": "self_attn", "cross_attention": "multihead_attn"}
    for our_name, their_name in attentions.items():
        if attention := getattr(ours, our_name, None):
            fused = getattr(theirs, their_name)
            parts = (attention.query, attention.key, attention.value)
            fused.in_proj_weight.data = torch.cat([part.weight for part in parts])
            fused.in_proj_bias.data = torch.cat([part.bias for part in parts])
            fused.out_proj = attention.output
    theirs.linear1, theirs.linear2 = ours.feed_forward.expand, ours.feed_forward.contract
    norms = [part.norm for name, part in ours.named_children() if name.startswith("after_")]
    for number, norm in enumerate(norms, start=1):
        setattr(theirs, f"norm{number}", norm)


@pytest.mark.parametrize("which", ["small", "translator"])
def test_agrees_with_torch_transformer(which, request):
    model = request.getfixturevalue(which)
    model = getattr(model, "module", model)
    c = model.config
    reference = nn.Transformer(
        c.width, c.heads, c.encoder_layers, c.decoder_layers, c.feed_forward_width, batch_first=True
    )
    reference.encoder.norm = reference.decoder.norm = None  # the paper has no norm after the last layer
    for pair in zip(
        [*model.encoder, *model.decoder], [*reference.encoder.layers, *reference.decoder.layers], strict=True
    ):
        copy_layer(*pair)
    reference.encoder.use_nested_tensor = False

    expected = reference.eval()(
        model.embed(SOURCE),
        model.embed(TARGET),
        tgt_mask=~causal_mask(4),
        src_key_padding_mask=SOURCE == 0,
        tgt_key_padding_mask=TARGET == 0,
        memory_key_padding_mask=SOURCE == 0,
    )
    torch.testing.assert_close(model.decode(TARGET, model.encode(SOURCE), SOURCE), expected, atol=1e-5, rtol=0)


def test_i_love_deep_learning_gives_the_syllabus_output():
    q = torch.tensor([[2.0, 0, 1], [1, 1, 0], [1, 1, 1], [0, 1, 0]])
    k = torch.tensor([[0.0, 2, 1], [1, 1, 2], [1, 1, 1], [1, 0, 1]])
    v = torch.tensor([[1.0, 1, 0], [0, 1, 1], [1, 0, 1], [0, 0, 1]])
    assert attend(q, k, v, torch.tensor(True))[0].tolist() == pytest.approx([0.3210, 0.5118, 0.9231], abs=1e-4)
    causal = attend(q, k, torch.eye(4), causal_mask(4))
    assert causal[2].tolist() == pytest.approx([0.2645, 0.4711, 0.2645, 0], abs=1e-4)


def test_sinusoids_match_the_syllabus_and_allow_odd_widths():
    assert sinusoids(torch.arange(2), 4)[1].tolist() == pytest.approx([0.8415, 0.5403, 0.0100, 1], abs=1e-4)
    assert sinusoids(torch.arange(5), 3).shape == (5, 3)


def test_a_row_with_no_visible_key_attends_to_nothing():
    scaled = torch.randn(2, 2, requires_grad=True)
    weights = softmax_over(torch.tensor([[False, False], [True, False]]), scaled)
    weights.sum().backward()
    assert weights.tolist() == [[0, 0], [1, 0]]
    assert scaled.grad.isfinite().all()


def test_a_later_token_cannot_change_an_earlier_row(small):
    changed = TARGET.clone()
    changed[0, -1] = 20
    assert torch.equal(small(SOURCE, TARGET)[0, :-1], small(SOURCE, changed)[0, :-1])


def test_cached_steps_equal_one_full_pass(small):
    memory, cache = small.encode(SOURCE), KeyValueCache()
    steps = [small.decode(TARGET[:, :length], memory, SOURCE, cache) for length in range(1, 5)]
    torch.testing.assert_close(torch.cat(steps, dim=1), small.decode(TARGET, memory, SOURCE), atol=1e-5, rtol=0)


def test_a_batch_decodes_like_its_sentences_alone(translator):
    sources = [
        translator.vocabulary.read(text, "zh").ids for text in ("你好。", "我昨天在图书馆看了一本书。", "他是医生。")
    ]
    start = torch.tensor([[3]])
    alone = [greedy_decode(translator.module, torch.tensor([ids]), start, 2, 30)[0] for ids in sources]
    batch = nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in sources], batch_first=True)
    assert greedy_decode(translator.module, batch, start.repeat(3, 1), 2, 30) == alone
    assert len({len(ids) for ids in alone}) > 1


def test_impossible_sizes_are_refused():
    with pytest.raises(ValueError, match="cannot be split"):
        Config(10, width=10, heads=3)
