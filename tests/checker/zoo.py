"""One Transformer in eight styles, as source text, and each mistake as a change to that text. Model-written."""

import itertools
import textwrap
from typing import NamedTuple

import torch

import viz_transformer as vt
from viz_transformer.checker.sources import code_of

INTENT = vt.Expect(causal=True, scaled=True, positions=True, pad_id=0)

FRAME = """
import math
import torch
from torch import nn
from torch.nn import functional as F


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.h, self.d, self.w = heads, width // heads, width
{layers}

    def forward(self, x, source, visible):
{forward}


class Block(nn.Module):
    def __init__(self, width, heads, inner, crosses):
        super().__init__()
        self.own = Attention(width, heads)
        self.cross = Attention(width, heads) if crosses else None
        self.feed = nn.Sequential(nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))

    def forward(self, x, visible, memory=None, memory_visible=None):
        x = self.norms[0](x + self.own(x, x, visible))
        if self.cross:
            x = self.norms[1](x + self.cross(x, memory, memory_visible))
        return self.norms[2](x + F.dropout(self.feed(x), 0.1, training=self.training))


class Model(nn.Module):
    def __init__(self, vocabulary, width, heads, inner, layers, translates):
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, width)
        angles = torch.arange(40)[:, None] / 100 ** (torch.arange(width // 2) / width * 2)
        self.register_buffer("codes", torch.cat([angles.sin(), angles.cos()], 1))
        self.encoder = nn.ModuleList([Block(width, heads, inner, False) for _ in range(layers * translates)])
        self.decoder = nn.ModuleList([Block(width, heads, inner, translates) for _ in range(layers)])
        self.out = nn.Linear(width, vocabulary)

    def embed(self, ids):
        return {embedded}

    def real(self, ids):
        real = ids != 0
        return real[:, None, None, :].expand(-1, 1, ids.size(1), -1)

    def forward(self, *sentences):
        memory = memory_visible = None
        target = sentences[-1]
        if len(sentences) == 2:
            memory = self.embed(sentences[0])
            for block in self.encoder:
                memory = block(memory, self.real(sentences[0]))
            memory_visible = (sentences[0] != 0)[:, None, None, :].expand(-1, 1, target.size(1), -1)
        causal = torch.ones(target.size(1), target.size(1)).tril(0).bool()
        x = self.embed(target)
        for block in self.decoder:
            x = block(x, causal & self.real(target), memory, memory_visible)
        return self.out(x)
"""
BATCH_FIRST = "self.embedding(ids) + self.codes[None, : ids.size(1)]"
TOKENS_FIRST = "self.embedding(ids.T) + self.codes[: ids.size(1), None]"
SEPARATE = "self.q, self.k, self.v, self.o = (nn.Linear(width, width) for _ in range(4))"
WEIGH = """
scores = scores / math.sqrt(self.d)
scores = scores.masked_fill(~visible, -1e9)
weights = F.softmax(scores, dim=-1)
"""
SPLIT = "split = lambda t: t.view(t.size(0), -1, self.h, self.d).transpose(1, 2)"
UNSPLIT = (".view(t.size(0), -1, self.h, self.d).transpose(1, 2)", ".reshape(t.size(0), self.h, -1, self.d)")
UNJOINED = ("out.transpose(1, 2).reshape", "out.reshape")


class Style(NamedTuple):
    layers: str
    forward: str
    own: dict  # the mistakes that need a change of their own here. None if the style leaves no room for one
    embedded: str = BATCH_FIRST


IN_THE_LIBRARY = dict.fromkeys(["tiny fill", "discarded fill", "mask after softmax", "softmax over queries"])
STYLES = {
    "separate": Style(
        SEPARATE,
        f"""{SPLIT}
q, k, v = split(self.q(x)), split(self.k(source)), split(self.v(source))
scores = torch.matmul(q, k.transpose(-2, -1)){WEIGH}out = torch.matmul(weights, v)
return self.o(out.transpose(1, 2).reshape(x.shape))""",
        {},
    ),
    "fused": Style(
        "self.qkv, self.o = nn.Linear(width, 3 * width), nn.Linear(width, width)",
        f"""{SPLIT}
q = split(self.qkv(x).split(self.w, dim=2)[0])
k, v = map(split, self.qkv(source).split(self.w, dim=2)[1:])
scores = q @ k.mT{WEIGH}out = weights @ v
return self.o(out.transpose(1, 2).reshape(x.shape))""",
        {},
    ),
    "einsum": Style(
        SEPARATE,
        f"""split = lambda t: t.reshape(len(t), -1, self.h, self.d)
q, k, v = split(self.q(x)), split(self.k(source)), split(self.v(source))
scores = torch.einsum("nqhd,nkhd->nhqk", [q, k]){WEIGH}out = torch.einsum("nhqk,nkhd->nqhd", weights, v)
return self.o(out.reshape(x.shape))""",
        {
            "split": ("(len(t), -1, self.h, self.d)", "(len(t), self.h, -1, self.d).transpose(1, 2)"),
            "join": ("->nqhd", "->nhqd"),
        },
    ),
    "bmm": Style(
        SEPARATE,
        f"""{SPLIT}.flatten(0, 1)
q, k, v = split(self.q(x)), split(self.k(source)), split(self.v(source))
visible = visible[:, 0].repeat_interleave(self.h, 0)
scores = torch.bmm(q, k.transpose(1, 2)){WEIGH}out = torch.bmm(weights, v).view(len(x), self.h, -1, self.d)
return self.o(out.transpose(1, 2).reshape(x.shape))""",
        {},
    ),
    "sequence-first": Style(
        SEPARATE,
        f"""split = lambda t: t.view(len(t), -1, self.d).transpose(0, 1)
q, k, v = split(self.q(x)), split(self.k(source)), split(self.v(source))
visible = visible[:, 0].repeat_interleave(self.h, 0)
scores = torch.bmm(q, k.transpose(1, 2)){WEIGH}out = torch.bmm(weights, v)
return self.o(out.transpose(0, 1).reshape(x.shape))""",
        {
            "split": (".view(len(t), -1, self.d).transpose(0, 1)", ".view(-1, len(t), self.d)"),
            "join": ("out.transpose(0, 1).reshape", "out.reshape"),
            "positions along the batch": ("codes[: ids.size(1), None]", "codes[None, : len(ids)]"),
            "no positions": (" + self.codes[: ids.size(1), None]", ""),
        },
        TOKENS_FIRST,
    ),
    "head by head": Style(
        "self.heads = nn.ModuleList(nn.ModuleList(nn.Linear(width, self.d) for _ in 'qkv') for _ in range(heads))\n"
        "self.o = nn.Linear(width, width)",
        f"""outs, visible = [], visible[:, 0]
for q, k, v in self.heads:
    scores = q(x) @ k(source).transpose(-2, -1){textwrap.indent(WEIGH, "    ")}    outs.append(weights @ v(source))
return self.o(torch.cat(outs, dim=-1))""",
        {"split": None, "join": ("torch.cat(outs, dim=-1)", "torch.stack(outs, 1).view(x.shape)")},
    ),
    "nn.MultiheadAttention": Style(
        "self.inner = nn.MultiheadAttention(width, heads, batch_first=True)",
        """visible = visible[:, 0].repeat_interleave(self.h, 0)
return self.inner(x, source, source, attn_mask=~visible)[0]""",
        IN_THE_LIBRARY
        | dict.fromkeys(["split", "join", "no scale", "root of d_model"])
        | {"0/1 mask added": ("attn_mask=~visible", "attn_mask=(~visible).float()")},
    ),
    "scaled_dot_product_attention": Style(
        SEPARATE,
        f"""{SPLIT}
q, k, v = split(self.q(x)), split(self.k(source)), split(self.v(source))
out = F.scaled_dot_product_attention(q, k, v, attn_mask=visible)
return self.o(out.transpose(1, 2).reshape(x.shape))""",
        IN_THE_LIBRARY
        | {
            "0/1 mask added": ("attn_mask=visible", "attn_mask=visible.float()"),
            "no scale": ("(q, k, v, ", "(q, k, v, scale=1.0, "),
            "root of d_model": ("(q, k, v, ", "(q, k, v, scale=self.w**-0.5, "),
            "dropout": ("(q, k, v, ", "(q, k, v, dropout_p=0.1, "),
        },
    ),
}

# mistake: the kind that should be named, and the change that makes it
FILL = "scores = scores.masked_fill(~visible, -1e9)"
MISTAKES = {
    "causal mask inverted": ("mask-inverted", ("causal & self", "~causal & self")),
    "padding mask inverted": ("mask-inverted", ("real = ids != 0", "real = ids == 0")),
    "tiny fill": ("mask-ineffective", ("-1e9", "-1e-9")),
    "discarded fill": ("mask-ineffective", (FILL, "scores.masked_fill(~visible, -1e9)")),
    "0/1 mask added": ("mask-ineffective", (FILL, "scores = scores + visible.float()")),
    "sees the next token": ("mask-off-by-one", ("tril(0)", "tril(1)")),
    "cannot see itself": ("mask-off-by-one", ("tril(0)", "tril(-1)")),
    "mask after softmax": ("mask-after-softmax", (FILL, "pass", "dim=-1)\n", "dim=-1).masked_fill(~visible, 0)\n")),
    "no causal mask": ("mask-missing", (".tril(0)", "")),
    "no padding mask": ("padding-missing", ("real = ids != 0", "real = torch.ones_like(ids).bool()")),
    "padding on the query axis": (
        "padding-axis",
        (
            "real[:, None, None, :].expand(-1, 1, ids.size(1), -1)",
            "real[:, None, :, None].expand(-1, 1, -1, ids.size(1))",
        ),
    ),
    "no scale": ("wrong-scale", (" / math.sqrt(self.d)", "")),
    "root of d_model": ("wrong-scale", ("sqrt(self.d)", "sqrt(self.w)")),
    "softmax over queries": ("softmax-axis", ("softmax(scores, dim=-1)", "softmax(scores, dim=-2)")),
    "split": ("head-split", UNSPLIT),
    "join": ("head-join", UNJOINED),
    "Q from the encoder": ("cross-swapped", ("self.cross(x, memory,", "self.cross(memory, x,")),
    "encoder unused": ("encoder-unused", ("self.cross(x, memory, memory_visible)", "self.cross(x, x, visible)")),
    "dropout": ("dropout-active", (", training=self.training", "")),
    "positions along the batch": ("positions-batch-axis", ("codes[None, : ids.size(1)]", "codes[: len(ids), None]")),
    "no positions": ("positions-missing", (" + self.codes[None, : ids.size(1)]", "")),
    "plain list": ("layers-unregistered", ("self.decoder = nn.ModuleList(", "self.decoder = list(")),
    "size ignored": ("sizes-ignored", ("inner), nn.ReLU(), nn.Linear(inner,", "48), nn.ReLU(), nn.Linear(48,")),
    "root of a negative number": ("nan", ("return self.out(x)", "return self.out(x.sqrt())")),
}
# Pairs in which one mistake leaves nothing of the other to see.
_EXCLUSIVE = (
    {"causal mask inverted", "sees the next token", "cannot see itself", "no causal mask"},
    {"padding mask inverted", "no padding mask", "padding on the query axis"},
    {"no scale", "root of d_model"},
)
PAIRS = [pair for pair in itertools.combinations(MISTAKES, 2) if not any(set(pair) <= group for group in _EXCLUSIVE)]
NEEDS_AN_ENCODER = ("Q from the encoder", "encoder unused")
SIZES = {"vocabulary": 30, "width": 24, "heads": 3, "inner": 40, "layers": 2}


def source(style, *mistakes):
    """None if the style has no place for one of the mistakes, or if one undoes the line of another."""
    layers, forward, own, embedded = STYLES[style]
    text = FRAME.format(
        layers=textwrap.indent(layers, " " * 8), forward=textwrap.indent(forward, " " * 8), embedded=embedded
    )
    # So that vt.check can build a block again, as the command can from what it saw.
    kept = "self.width, self.heads, self.inner, self.crosses = width, heads, inner, crosses"
    text = text.replace("        self.own =", f"        {kept}\n        self.own =")
    for mistake in mistakes:
        changes = own.get(mistake, MISTAKES[mistake][1])
        if changes is None:
            return None
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            if old not in text:
                assert len(mistakes) > 1, (style, mistake)
                return None
            text = text.replace(old, new, 1)
    return text


def build(text, translates, name="homework.py", **sizes):
    names = {}
    exec(code_of(text, name), names)
    torch.manual_seed(0)
    return names["Model"](**SIZES | sizes, translates=translates)


def sentences(count, batch=2, lengths=(6, 6), padded=True):
    generator = torch.Generator().manual_seed(1)
    made = [torch.randint(1, 30, (batch, length), generator=generator) for length in lengths[-count:]]
    for ids in made if padded else ():
        ids[-1, -2:] = 0
    return made


def cases(*mistakes):
    """Each style and layout to which the mistakes apply, with its source."""
    for style in STYLES:
        for translates in (True,) if set(mistakes) & set(NEEDS_AN_ENCODER) else (False, True):
            if text := source(style, *mistakes):
                yield style, translates, text


def report_on(text, translates, expect=INTENT, **inputs):
    return vt.check(build(text, translates), *sentences(1 + translates, **inputs), expect=expect)
