"""The tokens that stand for no text, and their ids, which are the same in every vocabulary that has them."""

# These are plain entries, not the tokenizer's "added tokens", so typing </s> cannot produce one.
SPECIAL = ("<pad>", "<unk>", "</s>", "<en>", "<zh>")
PAD, UNKNOWN, END = range(3)
START = {"en": SPECIAL.index("<en>"), "zh": SPECIAL.index("<zh>")}  # tells a translator what to write

# Every model but a translator has these too.
MORE_SPECIAL = ("<s>", "[CLS]", "[SEP]", "[MASK]", *(f"<x{i}>" for i in range(16)))
BEGIN, CLS, SEP, MASK, *SENTINELS = range(len(SPECIAL), len(SPECIAL) + len(MORE_SPECIAL))
FIRST_PLAIN = SENTINELS[-1] + 1
