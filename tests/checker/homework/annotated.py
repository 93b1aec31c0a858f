# ruff: noqa
# fmt: off
"""Sublayer wrappers and clones; masks are arguments; forward is called by name; decodes greedily at the end."""
import copy, math
import numpy as np
import torch, torch.nn as nn

def copies(m, n): return nn.ModuleList([copy.deepcopy(m) for _ in range(n)])

def future_mask(n):
    return torch.from_numpy(np.triu(np.ones((1, n, n)), k=1).astype("uint8")) == 0

def attention(query, key, value, mask=None, dropout=None):
    s = torch.matmul(query, key.transpose(-2, -1)) / math.sqrt(query.size(-1))
    if mask is not None:
        s = s.masked_fill(mask == 0, -1e9)
    p = s.softmax(dim=-1)
    if dropout is not None:
        p = dropout(p)
    return torch.matmul(p, value), p

class Heads(nn.Module):
    def __init__(self, h, d_model, dropout=0.1):
        super(Heads, self).__init__()
        self.d_k, self.h, self.attn = d_model // h, h, None
        self.linears = copies(nn.Linear(d_model, d_model), 4)
        self.dropout = nn.Dropout(dropout)
    def forward(self, query, key, value, mask=None):
        if mask is not None:
            mask = mask.unsqueeze(1)
        n = query.size(0)
        query, key, value = [l(x).view(n, -1, self.h, self.d_k).transpose(1, 2) for l, x in zip(self.linears, (query, key, value))]
        x, self.attn = attention(query, key, value, mask=mask, dropout=self.dropout)
        x = x.transpose(1, 2).contiguous().view(n, -1, self.h * self.d_k)
        return self.linears[-1](x)

class Norm(nn.Module):
    def __init__(self, features, eps=1e-6):
        super().__init__()
        self.a, self.b, self.eps = nn.Parameter(torch.ones(features)), nn.Parameter(torch.zeros(features)), eps
    def forward(self, x):
        return self.a * (x - x.mean(-1, keepdim=True)) / (x.std(-1, keepdim=True) + self.eps) + self.b

class Around(nn.Module):
    def __init__(self, size, dropout):
        super().__init__()
        self.norm, self.dropout = Norm(size), nn.Dropout(dropout)
    def forward(self, x, inner):
        return x + self.dropout(inner(self.norm(x)))

class Layer(nn.Module):
    def __init__(self, size, own, cross, ff):
        super().__init__()
        self.size, self.own, self.cross, self.ff = size, own, cross, ff
        self.around = copies(Around(size, 0.1), 3)
    def forward(self, x, mask, m=None, src_mask=None):
        x = self.around[0](x, lambda x: self.own(x, x, x, mask))
        if m is not None:
            x = self.around[1](x, lambda x: self.cross(x, m, m, src_mask))
        return self.around[2](x, self.ff)

class Stack(nn.Module):
    def __init__(self, layer, N):
        super().__init__()
        self.layers, self.norm = copies(layer, N), Norm(layer.size)
    def forward(self, x, *rest):
        for layer in self.layers:
            x = layer(x, *rest)
        return self.norm(x)

class Codes(nn.Module):
    def __init__(self, d_model, dropout, max_len=200):
        super().__init__()
        self.dropout = nn.Dropout(p=dropout)
        pe = torch.zeros(max_len, d_model)
        angle = torch.arange(0, max_len).unsqueeze(1) * torch.exp(torch.arange(0, d_model, 2) * -(math.log(10000.0) / d_model))
        pe[:, 0::2], pe[:, 1::2] = torch.sin(angle), torch.cos(angle)
        self.register_buffer("pe", pe.unsqueeze(0))
    def forward(self, x):
        x = x + self.pe[:, : x.size(1)].requires_grad_(False)
        return self.dropout(x)

class EncoderDecoder(nn.Module):
    def __init__(self, vocab, d=32, N=2):
        super().__init__()
        ff = lambda: nn.Sequential(nn.Linear(d, 64), nn.ReLU(), nn.Linear(64, d))
        self.encoder, self.decoder = Stack(Layer(d, Heads(4, d), None, ff()), N), Stack(Layer(d, Heads(4, d), Heads(4, d), ff()), N)
        self.src_embed, self.tgt_embed = (nn.Sequential(nn.Embedding(vocab, d), Codes(d, 0.1)) for _ in range(2))
        self.generator = nn.Linear(d, vocab)
    def encode(self, src, src_mask): return self.encoder(self.src_embed(src), src_mask)
    def decode(self, memory, src_mask, tgt, tgt_mask): return self.decoder(self.tgt_embed(tgt), tgt_mask, memory, src_mask)
    def forward(self, src, tgt, src_mask, tgt_mask): return self.decode(self.encode(src, src_mask), src_mask, tgt, tgt_mask)

model = EncoderDecoder(11).eval()
src, ys = torch.LongTensor([[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]]), torch.ones(1, 1).long()
memory = model.encode(src, torch.ones(1, 1, 10))
for _ in range(6):
    out = model.decode(memory, torch.ones(1, 1, 10), ys, future_mask(ys.size(1)).type_as(src.data))
    ys = torch.cat([ys, model.generator(out[:, -1]).argmax(1, keepdim=True)], dim=1)

model.train()
optimizer = torch.optim.Adam(model.parameters())
for step in range(100000):
    data = torch.randint(1, 11, (8, 9))
    data[:3, -3:] = 0
    tgt = data[:, :-1]
    out = model.forward(data, tgt, (data != 0).unsqueeze(-2), (tgt != 0).unsqueeze(-2) & future_mask(8))
    nn.functional.cross_entropy(model.generator(out).flatten(0, 1), data[:, 1:].flatten()).backward()
    optimizer.step()
