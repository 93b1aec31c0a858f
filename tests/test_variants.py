"""Each configuration of the textbook model, against its counterpart in Transformers with the same weights."""

import re
from dataclasses import replace

import pytest
import torch
import transformers as tf
from hypothesis import given
from hypothesis import strategies as st

import viz_transformer as vt
from viz_transformer.model import Config, Transformer, greedy_decode
from viz_transformer.model.cache import KeyValueCache
from viz_transformer.model.config import CHOICES
from viz_transformer.model.rope import frequencies, rotate

IDS = torch.randint(1, 50, (2, 20), generator=torch.Generator().manual_seed(0))
OURS = Config(50, width=48, heads=6, encoder_layers=0, decoder_layers=2, feed_forward_width=32, max_tokens=32)
THEIRS = {"vocab_size": 50, "hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 6}
LLAMA = replace(OURS, norm_first=True, norm="rms", activation="swiglu", positions="rotary")
LLAMA_SIZES = THEIRS | {"intermediate_size": 32, "rms_norm_eps": 1e-5, "max_position_embeddings": 8}
# their name: ours
LLAMA_NAMES = {
    "embed_tokens": "embedding",
    "^norm": "decoder_norm",
    "layers": "decoder",
    "input_layernorm": "before_self_attention",
    "post_attention_layernorm": "before_feed_forward",
    "self_attn": "self_attention",
    "mlp": "feed_forward",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "o_proj": "output",
    "gate_proj": "gate",
    "up_proj": "expand",
    "down_proj": "contract",
}


def build(config, biases=True):
    torch.manual_seed(0)
    module = Transformer(config).eval().requires_grad_(False)
    for name, tensor in module.state_dict().items():
        tensor += 0.1 * torch.randn_like(tensor)
        tensor *= biases or not name.endswith("bias")
    return module


def counterpart(ours, kind, settings, names, special=lambda name, weights: None):
    """`special` makes the weights that they lay out differently."""
    config = tf.AutoConfig.for_model(kind, **settings)
    theirs = tf.AutoModel.from_config(config, attn_implementation="eager").eval()
    weights = {
        name: tensor * ours.config.width**0.5 if name in ("embedding.weight", "positions.weight") else tensor
        for name, tensor in ours.state_dict().items()
    }
    for name, tensor in theirs.state_dict().items():
        for old, new in names.items():
            name = re.sub(old, new, name)
        made = special(name, weights)
        tensor.copy_(weights[name] if made is None else made)
    return theirs


def same(ours, theirs):
    torch.testing.assert_close(ours, theirs.last_hidden_state, atol=3e-5, rtol=1e-5)


@pytest.mark.parametrize("shared", [6, 2, 1], ids=["mha", "gqa", "mqa"])
def test_llama(shared):
    ours = build(replace(LLAMA, key_value_heads=shared % 6), biases=False)
    same(ours.states(IDS), counterpart(ours, "llama", LLAMA_SIZES | {"num_key_value_heads": shared}, LLAMA_NAMES)(IDS))


@pytest.mark.parametrize(
    ("extension", "rope"),
    [
        ("ntk", {"rope_type": "dynamic", "factor": 1.0}),  # which stretches by the text's 20 tokens over 8
        ("yarn", {"rope_type": "yarn", "factor": 2.5, "original_max_position_embeddings": 256}),
    ],
)
def test_extensions(extension, rope):
    ours = build(replace(LLAMA, extension=extension, stretch=2.5, trained_length=256), biases=False)
    settings = LLAMA_SIZES | {"rope_parameters": rope | {"rope_theta": 10_000.0}}
    same(ours.states(IDS), counterpart(ours, "llama", settings, LLAMA_NAMES)(IDS))
    assert not torch.allclose(ours.states(IDS), build(LLAMA, biases=False).states(IDS), atol=1e-3)


def test_deepseek_latent_attention_and_experts():
    ours = build(replace(LLAMA, latent_width=12, rotary_width=4, experts=4), biases=False)
    settings = LLAMA_SIZES | {"q_lora_rank": None, "kv_lora_rank": 12, "num_key_value_heads": 6}
    settings |= {"qk_rope_head_dim": 4, "qk_nope_head_dim": 8, "v_head_dim": 8, "rope_interleave": False}
    settings |= {"n_routed_experts": 4, "num_experts_per_tok": 2, "n_group": 1, "topk_group": 1}
    settings |= {"moe_intermediate_size": 32, "first_k_dense_replace": 0, "routed_scaling_factor": 1.0}
    names = LLAMA_NAMES | {"kv_a_layernorm": "latent_norm", "shared_experts": "shared"}
    names |= {"gate.e_score_correction_bias": "router.balance", r"feed_forward\.gate\.": "feed_forward.router.affinity."}

    def special(name, weights):
        start, _, end = re.match(r"(.*?\.?)(kv_a_proj_with_mqa|kv_b_proj|experts\.|$)(.*)", name).groups()

        def of(*parts):
            return [weights[f"{start}{part}.weight"] for part in parts]

        if "kv_a_proj" in name:
            return torch.cat(of("compress", "rotary_key"))
        if "kv_b_proj" in name:
            return torch.cat([weight.view(6, 8, 12) for weight in of("key", "value")], dim=1).flatten(0, 1)
        if "experts." in name:
            parts = ["contract"] if end == "contract" else ["gate", "expand"]
            return torch.stack([torch.cat(of(*(f"experts.{n}.{part}" for part in parts))) for n in range(4)])
        return None

    same(ours.states(IDS), counterpart(ours, "deepseek_v3", settings, names, special)(IDS))


def test_gpt2():
    ours = build(replace(OURS, norm_first=True, activation="gelu", positions="learned"))
    names = {"wte": "embedding", "wpe": "positions", "ln_f": "decoder_norm", r"^h\.": "decoder."}
    names |= {"ln_1": "before_self_attention", "ln_2": "before_feed_forward", "attn.c_proj": "self_attention.output"}
    names |= {"mlp.c_fc": "feed_forward.expand", "mlp.c_proj": "feed_forward.contract"}

    def special(name, weights):
        """Their Q, K and V are one matrix, and their matrices are stored transposed."""
        parts = [name.replace("attn.c_attn", f"self_attention.{role}") for role in ("query", "key", "value")]
        joined = torch.cat([weights[part] for part in dict.fromkeys(parts)])
        return joined.t() if name.startswith("decoder.") else joined

    settings = THEIRS | {"n_inner": 32, "n_positions": 32, "activation_function": "gelu"}
    same(ours.states(IDS), counterpart(ours, "gpt2", settings, names, special)(IDS))


def test_bert_with_padding():
    ours = build(replace(OURS, encoder_layers=2, decoder_layers=0, activation="gelu", positions="learned"))
    names = {"embeddings.word_embeddings": "embedding", "embeddings.position_embeddings": "positions", r"layer\.": ""}
    names |= {"attention.self": "self_attention", "attention.output.dense": "self_attention.output"}
    names |= {"attention.output.LayerNorm": "after_self_attention.norm", "intermediate.dense": "feed_forward.expand"}
    names |= {"output.dense": "feed_forward.contract", "output.LayerNorm": "after_feed_forward.norm"}
    settings = THEIRS | {"intermediate_size": 32, "max_position_embeddings": 32, "layer_norm_eps": 1e-5}
    theirs = counterpart(ours, "bert", settings, names, lambda name, w: None if name in w else torch.tensor(0))
    theirs.embeddings.LayerNorm = torch.nn.Identity()  # BERT alone norms its embeddings
    ids = IDS * (torch.arange(20) < torch.tensor([[20], [7]]))
    same(ours.states(ids), theirs(ids, attention_mask=ids != 0))


def test_t5():
    ours = build(replace(OURS, encoder_layers=2, norm_first=True, norm="rms", positions="buckets"), biases=False)
    names = {r"shared|\w+\.embed_tokens": "embedding", ".final_layer_norm": "_norm", r"block\.": ""}
    names |= {r"layer.0.layer_norm": "before_self_attention", r"layer.0.SelfAttention": "self_attention"}
    names |= {r"(decoder.\d).layer.1.layer_norm": r"\1.before_cross_attention", r"layer.1.EncDecAttention": "cross_attention"}
    names |= {r"layer.\d.layer_norm": "before_feed_forward", r"layer.\d.DenseReluDense": "feed_forward"}
    short = {"q": "query", "k": "key", "v": "value", "o": "output", "wi": "expand", "wo": "contract"}
    names |= {rf"\.{old}\.": f".{new}." for old, new in short.items()} | {"relative_attention_bias.weight": "attend.table"}
    settings = {"vocab_size": 50, "d_model": 48, "d_kv": 8, "d_ff": 32, "num_layers": 2, "num_heads": 6}
    theirs = counterpart(
        ours, "t5", settings | {"layer_norm_epsilon": 1e-5}, names, lambda n, w: w[n].T if n.endswith("table") else None
    )
    same(ours.states(IDS, IDS.flip(1)), theirs(IDS, decoder_input_ids=IDS.flip(1)))


@st.composite
def configs(draw):
    choices = {name: draw(st.sampled_from(options)) for name, options in CHOICES.items() if name != "extension"}
    sharing = [{}, {"key_value_heads": 2}, {"key_value_heads": 1}]
    sharing += [{"latent_width": 12, "rotary_width": 4, "positions": "rotary"}]
    sharing += [{"positions": "rotary", "extension": name, "trained_length": 8, "stretch": 2.0} for name in ("ntk", "yarn")]
    choices |= draw(st.sampled_from(sharing)) | {"norm_first": draw(st.booleans()), "experts": draw(st.sampled_from([0, 4]))}
    return replace(OURS, encoder_layers=draw(st.integers(0, 1)), **choices)


@given(configs())
def test_every_combination_decodes_the_same_with_its_cache_and_can_be_explained(config):
    module, cache = build(config), KeyValueCache()
    source, target = IDS[:, 8:] if config.encoder_layers else None, IDS[:, :7]
    memory = module.encode(source) if config.encoder_layers else None
    steps = [module.decode(target[:, :length], memory, source, cache) for length in range(3, 8)]
    torch.testing.assert_close(torch.cat(steps, dim=1), module.decode(target, memory, source), atol=2e-5, rtol=1e-5)

    written = torch.tensor(greedy_decode(module, source, target, -1, 4))
    uncached = module.predict(module.decode(torch.cat([target, written], dim=1), memory, source))
    assert torch.equal(uncached[:, 6:-1].argmax(-1), written)
    heads = vt.capture(module, *([target] if source is None else [source, target])).heads()
    assert len(heads) == 6 * (5 if config.encoder_layers else 2)
    assert all(head.explained and head.origin("q") and head.origin("k") for head in heads[::5])


@pytest.mark.parametrize(
    ("design", "kept"), [({}, 96), ({"key_value_heads": 2}, 32), ({"latent_width": 12, "rotary_width": 4}, 16)]
)
def test_the_cache_keeps_only_what_the_design_promises(design, kept):
    cache = KeyValueCache()
    build(replace(LLAMA, **design)).decode(IDS[:1], cache=cache)
    assert [sum(part.numel() for part in parts) / 20 for parts in cache.values()] == [kept, kept]


@given(st.integers(0, 200), st.integers(0, 200), st.integers(0, 200))
def test_rope_score_depends_only_on_distance(query, key, shift):
    q, k = torch.randn(2, 1, 16, generator=torch.Generator().manual_seed(query))
    scores = [rotate(q, (query + s) * frequencies(16)) @ rotate(k, (key + s) * frequencies(16)).T for s in (0, shift)]
    torch.testing.assert_close(*scores, atol=1e-3, rtol=0)


def test_the_balance_evens_out_the_load_in_training_alone():
    router = build(replace(LLAMA, experts=4)).decoder[0].feed_forward.router
    x, before = torch.randn(400, 48) + 0.3, router.balance.clone()
    uneven = router(x).chosen.flatten().bincount(minlength=4)
    assert torch.equal(router.balance, before)
    for _ in range(500):
        load = router.train()(x).chosen.flatten().bincount(minlength=4)
    assert load.max() - load.min() < 20 < uneven.max() - uneven.min()


@pytest.mark.parametrize(
    "wrong", [{"decoder_layers": 0}, {"key_value_heads": 4}, {"latent_width": 8}, {"norm": "batch"}, {"experts": 1}]
)
def test_a_design_that_cannot_be_built_is_refused(wrong):
    with pytest.raises(ValueError, match=r"must|cannot|needs"):
        replace(OURS, **wrong)
