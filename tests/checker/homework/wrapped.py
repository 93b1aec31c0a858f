# ruff: noqa
# fmt: off
"""torch's own layers, tokens first, masks made by a helper, a __main__ guard and argparse."""
import argparse, math
import torch
from torch import nn

PAD = 1

class Codes(nn.Module):
    def __init__(self, emb_size, maxlen=100):
        super().__init__()
        self.register_buffer("table", torch.randn(maxlen, 1, emb_size))
    def forward(self, x):
        return x + self.table[:x.size(0), :]

class Seq2Seq(nn.Module):
    def __init__(self, layers, emb_size, nhead, vocab):
        super().__init__()
        self.transformer = nn.Transformer(d_model=emb_size, nhead=nhead, num_encoder_layers=layers, num_decoder_layers=layers, dim_feedforward=64)
        self.emb, self.codes, self.generator, self.emb_size = nn.Embedding(vocab, emb_size), Codes(emb_size), nn.Linear(emb_size, vocab), emb_size
    def forward(self, src, trg, tgt_mask, src_padding_mask, tgt_padding_mask):
        s, t = (self.codes(self.emb(x.long()) * math.sqrt(self.emb_size)) for x in (src, trg))
        return self.generator(self.transformer(s, t, None, tgt_mask, None, src_padding_mask, tgt_padding_mask, src_padding_mask))

def square_mask(sz):
    mask = (torch.triu(torch.ones((sz, sz))) == 1).transpose(0, 1)
    mask = mask.float().masked_fill(mask == 0, float("-inf")).masked_fill(mask == 1, float(0.0))
    return mask

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--epochs", type=int, default=9999)
    model = torch.compile(Seq2Seq(2, 32, 4, 50))
    for _ in range(parser.parse_args().epochs):
        src, tgt = torch.randint(2, 50, (9, 4)), torch.randint(2, 50, (7, 4))
        src[-3:, 1], tgt[-2:, 2] = PAD, PAD
        model(src, tgt, square_mask(7), (src == PAD).transpose(0, 1), (tgt == PAD).transpose(0, 1)).sum().backward()

if __name__ == "__main__":
    main()
