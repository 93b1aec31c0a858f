# ruff: noqa
# fmt: off
"""No module at all: one sentence, bare matrices."""
import torch

def attend(Q, K, V, mask):
    scores = Q @ K.T / torch.sqrt(torch.tensor(K.shape[-1], dtype=torch.float32))
    scores = scores.masked_fill(mask == 0, -1e9)
    e = torch.exp(scores - scores.max(dim=1, keepdim=True).values)
    return (e / e.sum(dim=1, keepdim=True)) @ V

X = torch.randn(5, 8)
Wq, Wk, Wv = torch.randn(8, 4) / 3, torch.randn(8, 4) / 3, torch.randn(8, 4)
print(attend(X @ Wq, X @ Wk, X @ Wv, torch.tril(torch.ones(5, 5))))
