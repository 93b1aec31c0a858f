# ruff: noqa
# fmt: off
"""Only classes, with an einsum and a linear layer for each head's own width, and a test that is never run."""
import torch
import torch.nn as nn

class SelfAttention(nn.Module):
    def __init__(self, embed_size, heads):
        super().__init__()
        self.embed_size, self.heads, self.head_dim = embed_size, heads, embed_size // heads
        self.values, self.keys, self.queries = (nn.Linear(self.head_dim, self.head_dim, bias=False) for _ in range(3))
        self.fc_out = nn.Linear(embed_size, embed_size)
    def forward(self, values, keys, query, mask):
        N = query.shape[0]
        v, k, q = (f(x.reshape(N, -1, self.heads, self.head_dim)) for f, x in ((self.values, values), (self.keys, keys), (self.queries, query)))
        energy = torch.einsum("nqhd,nkhd->nhqk", [q, k])
        if mask is not None:
            energy = energy.masked_fill(mask == 0, float("-1e20"))
        attention = torch.softmax(energy / (self.head_dim ** (1 / 2)), dim=3)
        return self.fc_out(torch.einsum("nhql,nlhd->nqhd", [attention, v]).reshape(N, -1, self.embed_size))

class Block(nn.Module):
    def __init__(self, embed_size, heads, d_ff):
        super().__init__()
        self.attention, self.norm1, self.norm2 = SelfAttention(embed_size, heads), nn.LayerNorm(embed_size), nn.LayerNorm(embed_size)
        self.ff = nn.Sequential(nn.Linear(embed_size, d_ff), nn.ReLU(), nn.Linear(d_ff, embed_size))
    def forward(self, value, key, query, mask):
        x = self.norm1(self.attention(value, key, query, mask) + query)
        return self.norm2(self.ff(x) + x)

class Transformer(nn.Module):
    def __init__(self, src_vocab_size, trg_vocab_size, embed_size=32, heads=4, d_ff=48, max_length=20, pad=0):
        super().__init__()
        self.src, self.trg, self.places = (nn.Embedding(n, embed_size) for n in (src_vocab_size, trg_vocab_size, max_length))
        self.encoder, self.own, self.cross = (Block(embed_size, heads, d_ff) for _ in range(3))
        self.fc, self.pad = nn.Linear(embed_size, trg_vocab_size), pad
    def forward(self, src, trg):
        src_mask = (src != self.pad).unsqueeze(1).unsqueeze(2)
        n = trg.shape[1]
        trg_mask = (trg != self.pad).unsqueeze(1).unsqueeze(3) & (1 - torch.triu(torch.ones(1, n, n), diagonal=1)).bool()
        s = self.src(src) + self.places(torch.arange(src.shape[1]).expand(len(src), -1))
        t = self.trg(trg) + self.places(torch.arange(n).expand(len(trg), -1))
        s, t = self.encoder(s, s, s, src_mask), self.own(t, t, t, trg_mask)
        return self.fc(self.cross(s, s, t, src_mask))
