"""Tiny random configurations of Transformers' families, and what each is known to do."""

import torch
import transformers as tf
from tokenizers import Tokenizer, models, pre_tokenizers

SIZES = {"vocab_size": 99, "hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 6, "pad_token_id": 0}
LLAMA = SIZES | {"intermediate_size": 32, "num_key_value_heads": 2}
BERT = SIZES | {"intermediate_size": 32}
BART = {"vocab_size": 99, "d_model": 48, "pad_token_id": 0, "decoder_start_token_id": 1} | {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in {"layers": 2, "attention_heads": 6, "ffn_dim": 32}.items()
}
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 16}
MLA = EXPERTS | {
    "num_key_value_heads": 6,
    "n_routed_experts": 4,
    "n_group": 1,
    "topk_group": 1,
    "first_k_dense_replace": 1,
}
MLA |= {"q_lora_rank": 16, "kv_lora_rank": 12, "qk_rope_head_dim": 4, "qk_nope_head_dim": 8, "v_head_dim": 6}
ROTATED, NORMED = "projected rotated", "projected normed rotated"

# model type: its settings, the steps on its scores, the stages of its q, and whether it adds position codes
FAMILIES = {
    "bert": (BERT, "scale", "projected", True),
    "roberta": (BERT, "scale", "projected", True),
    "albert": (BERT | {"embedding_size": 16}, "scale", "projected", True),
    "modernbert": (BERT | {"local_attention": 4}, "scale", ROTATED, False),
    "gpt2": (SIZES | {"scale_attn_by_inverse_layer_idx": True}, "scale", "projected", True),
    "gpt_neo": (SIZES | {"attention_types": [[["global", "local"], 1]], "window_size": 3}, "scale", "projected", True),
    "opt": (SIZES | {"ffn_dim": 32, "word_embed_proj_dim": 48}, "scale", "projected scaled", True),
    "bloom": (SIZES, "scale bias", "projected", False),
    "mpt": (SIZES, "scale bias", "projected", False),
    "falcon": (SIZES, "scale", ROTATED, False),
    "gptj": (SIZES | {"rotary_dim": 4}, "scale", ROTATED, False),
    "gpt_neox": (BERT | {"rotary_pct": 0.5}, "scale", ROTATED, False),
    "llama": (LLAMA, "scale", ROTATED, False),
    "mistral": (LLAMA | {"sliding_window": 3}, "scale", ROTATED, False),
    "mixtral": (LLAMA | {"num_local_experts": 3}, "scale", ROTATED, False),
    "phi3": (LLAMA, "scale", ROTATED, False),
    "qwen3": (LLAMA | {"head_dim": 8}, "scale", NORMED, False),
    "olmo2": (LLAMA, "scale", NORMED, False),
    "cohere": (LLAMA | {"use_qk_norm": True}, "scale", NORMED, False),
    "gemma2": (
        LLAMA | {"head_dim": 8, "attn_logit_softcapping": 0.5, "sliding_window": 3},
        "scale cap",
        ROTATED,
        False,
    ),
    "gemma3_text": (LLAMA | {"head_dim": 8}, "scale", NORMED, False),
    "llama4_text": (
        LLAMA | {"head_dim": 8, "intermediate_size_mlp": 32, "num_local_experts": 2},
        "scale",
        "projected rotated normed",
        False,
    ),
    "gpt_oss": (
        LLAMA | {"head_dim": 8, "num_local_experts": 3, "num_experts_per_tok": 2, "sliding_window": 3},
        "scale",
        ROTATED,
        False,
    ),
    "deepseek_v3": (LLAMA | MLA, "scale", ROTATED, False),
    "t5": (
        {
            "vocab_size": 99,
            "d_model": 48,
            "d_kv": 8,
            "d_ff": 32,
            "num_layers": 2,
            "num_heads": 6,
            "decoder_start_token_id": 0,
        },
        "scale bias",
        "projected",
        False,
    ),
    "bart": (BART, "scale", "projected", True),
    "marian": (BART, "scale", "projected", True),
}


def build(family):
    torch.manual_seed(0)
    config = tf.AutoConfig.for_model(family, **FAMILIES[family][0])
    if config.is_encoder_decoder:
        loader = tf.AutoModelForSeq2SeqLM
    else:
        loader = tf.AutoModelForMaskedLM if "bert" in family else tf.AutoModelForCausalLM
    model = loader.from_config(config, attn_implementation="eager").eval()
    for parameter in model.parameters():  # or all scores would be near 0, and any formula would fit
        parameter.data += 0.15 * torch.randn_like(parameter)
    return model


def save(family, folder):
    """With a tokenizer that reads "a" and the numbers up to 95."""
    build(family).save_pretrained(folder)
    words = ["<pad>", "<unk>", "a", *map(str, range(96))]
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tf.TokenizersBackend(tokenizer_object=tokenizer, unk_token="<unk>", pad_token="<pad>").save_pretrained(folder)
    return folder
