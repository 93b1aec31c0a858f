"""What the page offers before anything is typed."""

SENTENCES = (
    "我喜欢猫。",
    "猫追狗",
    "狗追猫",
    "我爱你",
    "我爱自然语言处理",
    "动物没有穿过马路，因为它太累了。",
    "I love deep learning",
    "She bought a red car yesterday.",
    "The animal didn't cross the street because it was too tired.",
)

# The head is the one that aligns words best on the development pairs; see the model card.
FIRST_VIEW = {"model": "translator", "text": SENTENCES[0], "kind": "cross", "layer": "1", "head": "0"}
