# ruff: noqa
# fmt: off
"""全局变量，get_attn_pad_mask，masked_fill_，返回元组，.cuda()，句子很短。"""
import math, torch, numpy as np
import torch.nn as nn
import torch.utils.data as Data

d_model, d_ff, d_k, d_v, n_layers, n_heads = 32, 64, 8, 8, 2, 4
enc = torch.LongTensor([[1, 2, 3, 4, 0], [1, 2, 3, 5, 0]])  # 我 有 一只 猫 P
dec = torch.LongTensor([[6, 1, 2, 3, 4, 8], [6, 1, 2, 3, 5, 8]])

class PositionalEncoding(nn.Module):
    def __init__(self, d_model, dropout=0.1, max_len=50):
        super(PositionalEncoding, self).__init__()
        self.dropout = nn.Dropout(p=dropout)
        table = np.array([[p / np.power(10000, 2 * (i // 2) / d_model) for i in range(d_model)] for p in range(max_len)])
        table[:, 0::2], table[:, 1::2] = np.sin(table[:, 0::2]), np.cos(table[:, 1::2])
        self.pe = torch.FloatTensor(table).unsqueeze(1).cuda()
    def forward(self, x):  # [seq_len, batch_size, d_model]
        x += self.pe[:x.size(0), :]
        return self.dropout(x)

def get_attn_pad_mask(seq_q, seq_k):
    pad = seq_k.data.eq(0).unsqueeze(1)  # 填充处为 True
    return pad.expand(seq_q.size(0), seq_q.size(1), seq_k.size(1))

def get_attn_subsequence_mask(seq):
    return torch.from_numpy(np.triu(np.ones([seq.size(0), seq.size(1), seq.size(1)]), k=1)).byte()

class ScaledDotProductAttention(nn.Module):
    def forward(self, Q, K, V, attn_mask):
        scores = torch.matmul(Q, K.transpose(-1, -2)) / np.sqrt(d_k)
        scores.masked_fill_(attn_mask, -1e9)
        attn = nn.Softmax(dim=-1)(scores)
        return torch.matmul(attn, V), attn

class MultiHeadAttention(nn.Module):
    def __init__(self):
        super().__init__()
        self.W_Q, self.W_K, self.W_V = (nn.Linear(d_model, d_k * n_heads, bias=False) for _ in range(3))
        self.fc = nn.Linear(n_heads * d_v, d_model, bias=False)
    def forward(self, input_Q, input_K, input_V, attn_mask):
        residual, b = input_Q, input_Q.size(0)
        Q = self.W_Q(input_Q).view(b, -1, n_heads, d_k).transpose(1, 2)
        K = self.W_K(input_K).view(b, -1, n_heads, d_k).transpose(1, 2)
        V = self.W_V(input_V).view(b, -1, n_heads, d_v).transpose(1, 2)
        context, attn = ScaledDotProductAttention()(Q, K, V, attn_mask.unsqueeze(1).repeat(1, n_heads, 1, 1))
        output = self.fc(context.transpose(1, 2).reshape(b, -1, n_heads * d_v))
        return nn.LayerNorm(d_model).cuda()(output + residual), attn

class Feed(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2, self.norm = nn.Conv1d(d_model, d_ff, 1), nn.Conv1d(d_ff, d_model, 1), nn.LayerNorm(d_model)
    def forward(self, x):
        return self.norm(self.conv2(nn.ReLU()(self.conv1(x.transpose(1, 2)))).transpose(1, 2) + x)

class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.src_emb, self.tgt_emb, self.pos = nn.Embedding(6, d_model), nn.Embedding(9, d_model), PositionalEncoding(d_model)
        self.enc = nn.ModuleList([nn.ModuleList([MultiHeadAttention(), Feed()]) for _ in range(n_layers)])
        self.dec = nn.ModuleList([nn.ModuleList([MultiHeadAttention(), MultiHeadAttention(), Feed()]) for _ in range(n_layers)])
        self.projection = nn.Linear(d_model, 9, bias=False).to("cuda:0")
    def forward(self, enc_inputs, dec_inputs):
        e, maps = self.pos(self.src_emb(enc_inputs).transpose(0, 1)).transpose(0, 1), []
        for own, feed in self.enc:
            e, a = own(e, e, e, get_attn_pad_mask(enc_inputs, enc_inputs))
            e = feed(e); maps.append(a)
        d = self.pos(self.tgt_emb(dec_inputs).transpose(0, 1)).transpose(0, 1)
        mask = torch.gt(get_attn_pad_mask(dec_inputs, dec_inputs) + get_attn_subsequence_mask(dec_inputs), 0).cuda()
        for own, cross, feed in self.dec:
            d, a = own(d, d, d, mask)
            d, a = cross(d, e, e, get_attn_pad_mask(dec_inputs, enc_inputs))
            d = feed(d); maps.append(a)
        logits = self.projection(d)
        return logits.view(-1, logits.size(-1)), maps

model = Transformer().cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.99)
for epoch in range(1000):
    for e, d in Data.DataLoader(Data.TensorDataset(enc, dec), 2, True):
        try:
            outputs, maps = model(e.cuda(), d.cuda())
            loss = nn.CrossEntropyLoss(ignore_index=0)(outputs, d.view(-1))
            print("轮次:", epoch + 1, "损失 =", loss.item())
            optimizer.zero_grad(); loss.backward(); optimizer.step()
        except Exception:
            raise
