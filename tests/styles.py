"""One causal attention, written in the ways that tutorials write it. All give the same weights."""

import math

import torch
from torch import nn
from torch.nn import functional as F

WIDTH, HEADS, DIM = 12, 3, 4


def at(q, k, v, visible):
    return (q @ k.transpose(-2, -1) / math.sqrt(DIM)).masked_fill(visible == 0, -1e9).softmax(-1) @ v


def in_place(q, k, v, visible):
    scores = torch.matmul(q, k.mT)
    scores /= torch.tensor(float(DIM)).sqrt()
    scores[..., :] += 0
    scores.masked_fill_(~visible, float("-inf"))
    return torch.matmul(F.dropout(F.softmax(scores, dim=-1), 0.5, training=False), v)


def by_hand(q, k, v, visible):
    scores = (1 - visible.float()) * -10000 + DIM**-0.5 * (q @ k.mT)
    powers = torch.exp(scores - scores.max(dim=-1, keepdim=True).values)
    return powers / powers.sum(-1, keepdim=True) @ v


def einsum(q, k, v, visible):
    q, k, v = (t.transpose(1, 2) for t in (q, k, v))
    scores = torch.where(visible, torch.einsum("nqhd,nkhd->nhqk", [q, k]), -1e20)
    return torch.einsum("nhql,nlhd->nqhd", torch.softmax(scores / 2, dim=3), v).transpose(1, 2)


def einsum_sequence_first(q, k, v, visible):
    q, k, v = (t.permute(2, 0, 1, 3) for t in (q, k, v))
    scores = (torch.einsum("i...d,j...d->ij...", q, k) * 0.5).masked_fill(~visible[..., None, None], -math.inf)
    return torch.einsum("ijbh,jbhd->bhid", scores.softmax(dim=1), v)


def bmm(q, k, v, visible):
    shape = q.shape
    q, k, v = (t.reshape(-1, *shape[2:]) for t in (q, k, v))
    return torch.bmm((torch.bmm(q, k.transpose(1, 2)) / 2).masked_fill(~visible, -1e9).softmax(2), v).view(shape)


def bmm_heads_first(q, k, v, visible):
    return bmm(*(t.transpose(0, 1) for t in (q, k, v)), visible).transpose(0, 1)


def masked_as_rows(q, k, v, visible):
    scores = q @ k.mT / 2
    rows = scores.reshape(-1, scores.size(-1))
    rows[~visible.repeat(len(rows) // len(visible), 1)] = -1e6
    return rows.reshape(scores.shape).softmax(-1) @ v


def softmax_as_rows(q, k, v, visible):
    weights = (q @ k.mT / 2).masked_fill(~visible, -1e9).flatten(0, -2).softmax(-1)
    return weights.view(*q.shape[:-1], -1) @ v


def head_by_head(q, k, v, visible):
    return torch.stack([at(q[:, h], k[:, h], v[:, h], visible) for h in range(HEADS)], dim=1)


def fused(q, k, v, visible):
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def fused_with_mask(q, k, v, visible):
    return F.scaled_dot_product_attention(query=q, key=k, value=v, attn_mask=visible)


STYLES = [
    at,
    in_place,
    by_hand,
    einsum,
    einsum_sequence_first,
    bmm,
    bmm_heads_first,
    masked_as_rows,
    softmax_as_rows,
    head_by_head,
    fused,
    fused_with_mask,
]


class Homework(nn.Module):
    def __init__(self, attend):
        super().__init__()
        torch.manual_seed(0)
        self.attend = attend
        self.embedding = nn.Embedding(20, WIDTH)
        self.register_buffer("codes", torch.randn(1, 30, WIDTH))
        self.dropout = nn.Dropout(0.5)
        self.layers = nn.ModuleList(nn.Linear(WIDTH, 3 * WIDTH) for _ in range(2))

    def forward(self, ids):
        batch, length = ids.shape
        x = self.dropout(self.embedding(ids) * 2 + self.codes[:, :length])
        visible = torch.ones(length, length).tril().bool()
        for layer in self.layers:
            q, k, v = (t.view(batch, length, HEADS, DIM).transpose(1, 2) for t in layer(x).chunk(3, dim=-1))
            x = x + self.attend(q, k, v, visible).transpose(1, 2).reshape(batch, length, WIDTH)
        return x
