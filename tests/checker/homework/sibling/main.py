# ruff: noqa
# fmt: off
"""A model from a file beside it, a batch of one, and a cache that a check must leave empty."""
import torch
from torch import nn
from parts import Attention, Experts

class Llama(nn.Module):
    def __init__(self, vocab, dim):
        super().__init__()
        self.tok, self.norm, self.out = nn.Embedding(vocab, dim), nn.RMSNorm(dim), nn.Linear(dim, vocab)
        self.layers = nn.ModuleList(m for _ in range(2) for m in (Attention(dim, 4, 2), Experts(dim, 16)))
    def forward(self, batch):
        h = self.tok(batch["ids"])
        for layer in self.layers:
            h = h + layer(self.norm(h))
        return {"logits": self.out(h)}

model = Llama(40, 32).eval()
with torch.inference_mode():
    model({"ids": torch.tensor([[5, 9, 2, 7, 7, 3]])})
    model({"ids": torch.tensor([[4]])})
assert model.layers[0].cache[0].size(1) == 7
