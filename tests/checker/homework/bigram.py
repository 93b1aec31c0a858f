# ruff: noqa
# fmt: off
"""A list of single heads, sizes in globals, a loss among the outputs, and input() at the end."""
import torch
import torch.nn as nn
from torch.nn import functional as F

block_size, n_embd, n_head, vocab_size = 8, 32, 4, 65

class Head(nn.Module):
    def __init__(self, head_size):
        super().__init__()
        self.key, self.query, self.value = (nn.Linear(n_embd, head_size, bias=False) for _ in range(3))
        self.register_buffer("tril", torch.tril(torch.ones(block_size, block_size)))
        self.dropout = nn.Dropout(0.2)
    def forward(self, x):
        B, T, C = x.shape
        k, q = self.key(x), self.query(x)
        wei = q @ k.transpose(-2, -1) * k.shape[-1]**-0.5
        wei = wei.masked_fill(self.tril[:T, :T] == 0, float("-inf"))
        wei = self.dropout(F.softmax(wei, dim=-1))
        return wei @ self.value(x)

class Block(nn.Module):
    def __init__(self, n_embd, n_head):
        super().__init__()
        self.heads = nn.ModuleList([Head(n_embd // n_head) for _ in range(n_head)])
        self.proj, self.ln1, self.ln2 = nn.Linear(n_embd, n_embd), nn.LayerNorm(n_embd), nn.LayerNorm(n_embd)
        self.net = nn.Sequential(nn.Linear(n_embd, 4 * n_embd), nn.ReLU(), nn.Linear(4 * n_embd, n_embd))
    def forward(self, x):
        x = x + self.proj(torch.cat([h(self.ln1(x)) for h in self.heads], dim=-1))
        return x + self.net(self.ln2(x))

class LanguageModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.tokens, self.places = nn.Embedding(vocab_size, n_embd), nn.Parameter(torch.zeros(1, block_size, n_embd))
        self.blocks, self.lm_head = nn.Sequential(*[Block(n_embd, n_head) for _ in range(2)]), nn.Linear(n_embd, vocab_size)
    def forward(self, idx, targets=None):
        B, T = idx.shape
        logits = self.lm_head(self.blocks(self.tokens(idx) + self.places[:, :T]))
        if targets is None:
            return logits[:, [-1]], None
        return logits.view(B * T, -1), F.cross_entropy(logits.view(B * T, -1), targets.view(B * T))
    def generate(self, idx, count):
        for _ in range(count):
            logits, _ = self(idx[:, -block_size:])
            idx = torch.cat((idx, torch.multinomial(F.softmax(logits[:, -1], dim=-1), 1)), dim=1)
        return idx

m = LanguageModel()
xb = torch.randint(vocab_size, (8, 8))
logits, loss = m(xb, xb.roll(-1, 1))
while True:
    print(m.generate(torch.zeros((1, 1), dtype=torch.long), 10))
    input("again? ")
