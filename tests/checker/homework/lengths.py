# ruff: noqa
# fmt: off
"""Valid lengths, a mask written in place through a reshape, lazy layers, bmm, and a state that the decoder keeps."""
import math, sys
import torch
from torch import nn

def masked_softmax(X, valid_lens):
    if valid_lens is None:
        return nn.functional.softmax(X, dim=-1)
    shape = X.shape
    valid_lens = torch.repeat_interleave(valid_lens, shape[1]) if valid_lens.dim() == 1 else valid_lens.reshape(-1)
    X = X.reshape(-1, shape[-1])
    keep = torch.arange(X.size(1), dtype=torch.float32)[None, :] < valid_lens[:, None]
    X[~keep] = -1e6
    return nn.functional.softmax(X.reshape(shape), dim=-1)

class Attention(nn.Module):
    def __init__(self, num_hiddens, num_heads, dropout, key_size=24):
        super().__init__()
        self.num_heads, self.dropout = num_heads, nn.Dropout(dropout)
        self.W_q, self.W_k, self.W_v, self.W_o = (nn.LazyLinear(num_hiddens, bias=False) for _ in range(4))
    def apart(self, X):
        X = X.reshape(X.shape[0], X.shape[1], self.num_heads, -1).permute(0, 2, 1, 3)
        return X.reshape(-1, X.shape[2], X.shape[3])
    def together(self, X):
        X = X.reshape(-1, self.num_heads, X.shape[1], X.shape[2]).permute(0, 2, 1, 3)
        return X.reshape(X.shape[0], X.shape[1], -1)
    def forward(self, queries, keys, values, valid_lens):
        q, k, v = self.apart(self.W_q(queries)), self.apart(self.W_k(keys)), self.apart(self.W_v(values))
        if valid_lens is not None:
            valid_lens = torch.repeat_interleave(valid_lens, repeats=self.num_heads, dim=0)
        self.attention_weights = masked_softmax(torch.bmm(q, k.transpose(1, 2)) / math.sqrt(q.shape[-1]), valid_lens)
        return self.W_o(self.together(torch.bmm(self.dropout(self.attention_weights), v)))

class Translator(nn.Module):
    def __init__(self, vocab_size, num_hiddens, num_heads):
        super().__init__()
        self.embedding, self.P = nn.Embedding(vocab_size, num_hiddens), torch.randn(1, 100, num_hiddens)
        self.a, self.b, self.c = (Attention(num_hiddens, num_heads, 0.5) for _ in range(3))
        self.norm, self.dense = nn.LayerNorm(num_hiddens), nn.LazyLinear(vocab_size)
    def forward(self, src, tgt, src_lens):
        S, X = (self.embedding(ids) + self.P[:, :ids.shape[1], :] for ids in (src, tgt))
        S = self.norm(S + self.a(S, S, S, src_lens))
        own_lens = torch.arange(1, X.shape[1] + 1).repeat(X.shape[0], 1)
        X = self.norm(X + self.b(X, X, X, own_lens))
        return self.dense(self.norm(X + self.c(X, S, S, src_lens)))

attention = Attention(100, 5, 0.5).eval()
print(attention(torch.ones(2, 4, 100), torch.ones(2, 6, 100), torch.ones(2, 6, 100), torch.tensor([3, 2])).shape)
src = torch.tensor([[4, 5, 6, 7, 0, 0, 0], [8, 9, 3, 4, 5, 6, 0]])
print(Translator(20, 24, 4)(src, torch.ones(2, 5, dtype=torch.long), torch.tensor([4, 6])).shape)
sys.exit(0)
