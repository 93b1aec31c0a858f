"""Mistakes in the programs under homework/, which are model-written and were made after the checker."""

import shutil
from pathlib import Path

from viz_transformer import Expect
from viz_transformer.checker.job import Job, report_on

HOMEWORK = Path(__file__).parent / "homework"
DECODER = {"causal": True, "scaled": True, "positions": True}

# program: what it is meant to have, and its --model
PROGRAMS = {
    "annotated.py": (DECODER | {"pad_id": 0}, None),
    "blog.py": (DECODER | {"pad_id": 0}, None),
    "bigram.py": (DECODER, None),
    "lengths.py": (DECODER | {"pad_id": 0}, None),
    "wrapped.py": (DECODER | {"pad_id": 1}, None),
    "functions.py": ({"causal": True, "scaled": True}, None),
    "classes.py": (DECODER | {"pad_id": 0}, "Transformer(100, 100)"),
    "vision.py": ({"positions": True}, None),
    "sibling/main.py": (DECODER, None),
}

# The program, a piece of its text, what takes its place, and the kind of fault.
SLIPS = [
    ("annotated.py", '"uint8")) == 0', '"uint8")) == 1', "mask-inverted"),
    ("annotated.py", "mask == 0, -1e9", "mask == 1, -1e9", "mask-inverted"),
    ("annotated.py", "(data != 0)", "(data == 0)", "mask-inverted"),
    ("annotated.py", "s = s.masked_fill", "s.masked_fill", "mask-ineffective"),
    ("annotated.py", "s = s.masked_fill(mask == 0, -1e9)", "s = s * mask", "mask-ineffective"),
    ("annotated.py", "mask=mask, dropout", "dropout", "mask-ineffective"),
    ("annotated.py", "k=1", "k=2", "mask-off-by-one"),
    ("annotated.py", "self.cross(x, m, m, src_mask)", "self.cross(x, m, m)", "padding-missing"),
    ("annotated.py", "self.cross(x, m, m, src_mask)", "self.cross(x, x, x, mask)", "encoder-unused"),
    ("annotated.py", "self.cross(x, m, m, src_mask)", "self.cross(m, x, x)", "cross-swapped"),
    ("annotated.py", "x = x + self.pe", "x + self.pe", "positions-missing"),
    (
        "annotated.py",
        "x = layer(x, *rest)\n        return self.norm(x)",
        "y = layer(x, *rest)\n        return self.norm(y)",
        "layer-unused",
    ),
    ("annotated.py", "x.transpose(1, 2).contiguous()", "x.contiguous()", "head-join"),
    ("annotated.py", "x.mean(-1, keepdim=True)", "x.mean(1, keepdim=True)", "future-leak"),
    ("annotated.py", "return nn.ModuleList(", "return list(", "layers-unregistered"),
    ("blog.py", "eq(0)", "ne(0)", "mask-inverted"),
    ("blog.py", "masked_fill_(", "masked_fill(", "mask-ineffective"),
    ("blog.py", "k=1", "k=0", "mask-off-by-one"),
    ("blog.py", "np.sqrt(d_k)", "np.sqrt(d_model)", "wrong-scale"),
    ("blog.py", "nn.Softmax(dim=-1)", "nn.Softmax()", "softmax-axis"),
    (
        "blog.py",
        "input_V).view(b, -1, n_heads, d_v).transpose(1, 2)",
        "input_V).view(b, n_heads, -1, d_v)",
        "head-split",
    ),
    ("blog.py", "(enc_inputs).transpose(0, 1)).transpose(0, 1)", "(enc_inputs))", "positions-batch-axis"),
    ("blog.py", "self.fc(context", "nn.Linear(d_model, d_model)(context", "layers-unregistered"),
    (
        "blog.py",
        "get_attn_pad_mask(enc_inputs, enc_inputs)",
        "get_attn_pad_mask(enc_inputs, enc_inputs).mT",
        "padding-axis",
    ),
    ("blog.py", "d, a = cross(", "_, a = cross(", "encoder-unused"),
    ("bigram.py", "k.shape[-1]**-0.5", "C**-0.5", "wrong-scale"),
    ("bigram.py", "k.shape[-1]**-0.5", "k.shape[-1]**0.5", "wrong-scale"),
    ("bigram.py", "torch.tril(", "torch.triu(", "mask-inverted"),
    ("bigram.py", "softmax(wei, dim=-1)", "softmax(wei, dim=1)", "softmax-axis"),
    ("bigram.py", "self.dropout(F.softmax", "nn.Dropout(0.2)(F.softmax", "dropout-active"),
    ("bigram.py", "nn.ModuleList([Head", "([Head", "layers-unregistered"),
    (
        "bigram.py",
        "Head(n_embd // n_head) for _ in range(n_head)",
        "Head(n_embd // 2) for _ in range(2)",
        "sizes-ignored",
    ),
    ("lengths.py", "X[~keep] = -1e6", "X[~keep] = 0", "mask-ineffective"),
    ("lengths.py", "X[~keep]", "X[keep]", "mask-inverted"),
    ("lengths.py", "torch.arange(1, X.shape[1] + 1)", "torch.arange(2, X.shape[1] + 2)", "mask-off-by-one"),
    (
        "lengths.py",
        "self.num_heads, -1).permute(0, 2, 1, 3)",
        "self.num_heads, -1).reshape(len(X), self.num_heads, X.shape[1], -1)",
        "head-split",
    ),
    ("wrapped.py", "== 1).transpose(0, 1)", "== 1)", "mask-inverted"),
    ("wrapped.py", "mask = mask.float().masked_fill(", "mask = mask.float(); mask.masked_fill(", "mask-ineffective"),
    ("wrapped.py", "(src == PAD)", "(src != PAD)", "mask-inverted"),
    ("wrapped.py", "self.table[:x.size(0), :]", "self.table[:x.size(1), 0]", "positions-batch-axis"),
    ("wrapped.py", "nhead=nhead", "nhead=8", "sizes-ignored"),
    ("functions.py", "-1e9", "1e-9", "mask-ineffective"),
    ("functions.py", "e.sum(dim=1,", "e.sum(dim=0,", "softmax-axis"),
    ("classes.py", "self.head_dim ** (1 / 2)", "self.embed_size ** (1 / 2)", "wrong-scale"),
    ("classes.py", "self.cross(s, s, t, src_mask)", "self.cross(t, s, s, src_mask)", "cross-swapped"),
    ("classes.py", "unsqueeze(1).unsqueeze(2)", "unsqueeze(1).unsqueeze(3)", "padding-axis"),
    ("classes.py", "SelfAttention(embed_size, heads), nn", "SelfAttention(embed_size, 8), nn", "sizes-ignored"),
    (
        "classes.py",
        "(embed_size, d_ff), nn.ReLU(), nn.Linear(d_ff,",
        "(embed_size, 2048), nn.ReLU(), nn.Linear(2048,",
        "sizes-ignored",
    ),
    ("vision.py", "dim=1) + self.pos", "dim=1)", "positions-missing"),
    ("vision.py", "(attn @ v).transpose(1, 2)", "(attn @ v)", "head-join"),
    (
        "sibling/main.py",
        "q, k = rotate(q, start), rotate(k, start)",
        "rotate(q, start), rotate(k, start)",
        "positions-missing",
    ),
    ("sibling/main.py", "0.1 if self.training else 0.0", "0.1", "dropout-active"),
    ("sibling/main.py", "is_causal=t > 1", "is_causal=False", "mask-missing"),
]


def report_with(folder, program, old="", new="", *, stated=True, **options):
    """On a copy of the program in which `new` takes the place of `old`."""
    copy = shutil.copytree(HOMEWORK, folder / "homework", dirs_exist_ok=True)
    files = [copy / program, *(copy / program).parent.glob("parts.py")]
    changed = next(file for file in files if old in file.read_text("utf-8"))
    changed.write_text(changed.read_text("utf-8").replace(old, new, 1), "utf-8")
    intent, model = PROGRAMS[program]
    job = Job(str(copy / program), Expect(**intent) if stated else Expect(), **{"model": model} | options)
    return report_on(job, one_of_many=True)
