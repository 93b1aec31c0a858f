"""A small, correct translator. The gallery reads this file as text, and changes one line of it."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.width, self.heads, self.d_k = width, heads, width // heads
        self.q, self.k, self.v = (nn.Linear(width, width) for _ in "qkv")

    def split(self, x: Tensor) -> Tensor:  # (batch, token, width)
        return x.view(len(x), -1, self.heads, self.d_k).transpose(1, 2)

    def forward(self, x: Tensor, source: Tensor, visible: Tensor) -> Tensor:
        q = self.split(self.q(x))
        k, v = self.split(self.k(source)), self.split(self.v(source))
        scores = q @ k.transpose(-2, -1)
        scores = scores / math.sqrt(self.d_k)
        scores = scores.masked_fill(~visible, -1e9)
        weights = scores.softmax(dim=-1)
        weights = F.dropout(weights, 0.1, training=self.training)
        heads = weights @ v
        return x + heads.transpose(1, 2).reshape(x.shape)


class Translator(nn.Module):
    def __init__(self, words: int, width: int, heads: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        self.codes = nn.Parameter(torch.randn(20, width))
        self.layers = nn.ModuleList(Attention(width, heads) for _ in "123")

    def embed(self, ids: Tensor) -> Tensor:  # (batch, token); 0 is padding
        return self.embedding(ids) + self.codes[None, : ids.size(1)]

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        encode, decode, cross = self.layers
        real = (source != 0)[:, None, None, :]
        causal = torch.ones(target.size(1), target.size(1)).tril().bool()
        memory, x = self.embed(source), self.embed(target)
        memory = encode(memory, memory, real)
        x = decode(x, x, causal)
        x = cross(x, memory, real)
        return x @ self.embedding.weight.T
