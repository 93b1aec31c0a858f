# ruff: noqa
# fmt: off
"""Images in, a class token, a fused projection, attention pooling, and an attention with the channels first."""
import torch
from torch import nn

class Spatial(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.qkv = nn.Conv2d(channels, 3 * channels, 1)
    def forward(self, x):
        b, c, h, w = x.shape
        q, k, v = self.qkv(x).reshape(b, 3, c, h * w).unbind(1)
        weights = torch.einsum("bci,bcj->bij", q * c**-0.25, k * c**-0.25).softmax(-1)
        return x + torch.einsum("bij,bcj->bci", weights, v).reshape(b, c, h, w)

class ViT(nn.Module):
    def __init__(self, dim, heads, num_classes, image_size=16):
        super().__init__()
        self.patches, self.heads, self.scale = nn.Conv2d(3, dim, 4, 4), heads, (dim // heads) ** -0.5
        self.cls, self.pos = nn.Parameter(torch.zeros(1, 1, dim)), nn.Parameter(torch.zeros(1, 17, dim))
        self.qkv, self.proj, self.head = nn.Linear(dim, dim * 3), nn.Linear(dim, dim), nn.Linear(dim, num_classes)
        self.spatial, self.pool = Spatial(dim), nn.Parameter(torch.randn(1, 1, dim))
    def forward(self, images):
        x = self.patches(images).flatten(2).transpose(1, 2)
        x = torch.cat((self.cls.expand(len(x), -1, -1), x), dim=1) + self.pos
        B, N, C = x.shape
        q, k, v = self.qkv(x).reshape(B, N, 3, self.heads, C // self.heads).permute(2, 0, 3, 1, 4)
        attn = ((q * self.scale) @ k.transpose(-2, -1)).softmax(dim=-1)
        x = x + self.proj((attn @ v).transpose(1, 2).reshape(B, N, C))
        x = self.spatial(x[:, 1:].transpose(1, 2).reshape(B, C, 4, 4)).flatten(2).transpose(1, 2)
        return self.head(((self.pool @ x.mT).softmax(-1) @ x).max(dim=1)[0])

print(ViT(32, 4, 10)(torch.rand(4, 3, 16, 16)).shape)
