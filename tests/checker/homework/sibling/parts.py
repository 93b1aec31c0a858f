# ruff: noqa
# fmt: off
"""旋转位置编码、分组查询、键值缓存和混合专家。"""
import torch
from torch import nn
import torch.nn.functional as F

def rotate(x, start):
    angles = torch.outer(torch.arange(start, start + x.size(1)), 100.0 ** -torch.linspace(0, 1, x.size(-1) // 2))
    turned = torch.view_as_complex(x.float().reshape(*x.shape[:-1], -1, 2)) * torch.polar(torch.ones_like(angles), angles)[None, :, None]
    return torch.view_as_real(turned).flatten(3).type_as(x)

class Attention(nn.Module):
    def __init__(self, dim, n_heads, n_kv_heads):
        super().__init__()
        self.d, self.rep, self.cache = dim // n_heads, n_heads // n_kv_heads, None
        self.wq, self.wo = nn.Linear(dim, dim, bias=False), nn.Linear(dim, dim, bias=False)
        self.wk, self.wv = (nn.Linear(dim, n_kv_heads * self.d, bias=False) for _ in range(2))
    def forward(self, x):
        b, t, _ = x.shape
        start = 0 if self.cache is None else self.cache[0].size(1)
        q, k, v = (w(x).view(b, t, -1, self.d) for w in (self.wq, self.wk, self.wv))
        q, k = rotate(q, start), rotate(k, start)
        if self.cache is not None:
            k, v = torch.cat([self.cache[0], k], 1), torch.cat([self.cache[1], v], 1)
        self.cache = k.detach(), v.detach()
        q, k, v = q.transpose(1, 2), *(y.repeat_interleave(self.rep, 2).transpose(1, 2) for y in (k, v))
        out = F.scaled_dot_product_attention(q, k, v, is_causal=t > 1, dropout_p=0.1 if self.training else 0.0)
        return self.wo(out.transpose(1, 2).contiguous().view(b, t, -1))

class Experts(nn.Module):
    def __init__(self, dim, count):
        super().__init__()
        self.gate, self.experts = nn.Linear(dim, count), nn.ModuleList(nn.Linear(dim, dim) for _ in range(count))
    def forward(self, x):
        flat = x.view(-1, x.size(-1))
        share, chosen = self.gate(flat).softmax(-1).topk(2)
        out = torch.zeros_like(flat)
        for i, expert in enumerate(self.experts):
            rows, rank = torch.where(chosen == i)
            if len(rows):
                out[rows] += share[rows, rank, None] * expert(flat[rows])
        return out.view_as(x)
