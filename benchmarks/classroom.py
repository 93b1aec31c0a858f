"""The classroom sentences and their one-word variants, each with a pattern for a right translation.

The word lists and patterns are model-written.
"""

import re

ANIMALS = {
    "猫": "cat", "狗": "dog", "老鼠": "(mouse|rat|mice)", "兔子": "rabbit", "鸟": "bird", "马": "horse", "牛": "cow",
    "羊": "sheep", "狐狸": "fox", "狼": "wolf", "熊猫": "panda", "老虎": "tiger", "猴子": "monkey", "大象": "elephant",
    # These are in no written pair, so the model knows them from Tatoeba alone.
    "长颈鹿": "giraffe", "蜜蜂": "bee", "蜘蛛": "spider", "骆驼": "camel",
}  # fmt: skip
VERBS = {
    "追": "(chases|chased|is chasing)", "咬": "(bites|bit)", "喜欢": "likes", "爱": "loves", "看见": "(sees|saw)",
    "帮助": "(helps|helped)", "讨厌": "hates", "需要": "needs", "认识": "knows",
}  # fmt: skip
SUBJECTS = {
    "我": "I",
    "你": "You",
    "我们": "We",
    "他们": "They",
    "他": "He",
    "她": "She",
    "汤姆": "Tom",
    "玛丽": "Mary",
}
FEELINGS = {"爱": "love", "喜欢": "like", "讨厌": "hate", "需要": "need", "教": "teach"}
TOPICS = {
    "自然语言处理": "natural language processing", "深度学习": "deep learning", "机器学习": "machine learning",
    "数学": "math", "音乐": "music", "历史": "history",
}  # fmt: skip
STATES = {"累": "tired", "宽": "wide", "饿": "hungry", "小": "small", "老": "old", "慢": "slow", "危险": "dangerous"}


def chase(one="猫", verb="追", another="狗"):
    return f"{one}{verb}{another}", f"(The|A) {ANIMALS[one]} {VERBS[verb]} (the|a) {ANIMALS[another]}\\."


def _feeling(subject, verb, topic):
    ending = "" if subject in "我们你他们" and subject != "他" else "es" if verb == "教" else "s"
    return f"{subject}{verb}{topic}", f"{SUBJECTS[subject]} {FEELINGS[verb]}{ending} {TOPICS[topic]}"


def love(subject="我", verb="爱", topic="自然语言处理"):
    chinese, english = _feeling(subject, verb, topic)
    return chinese, english + "(ematics)?\\."


def love_in_english(subject="我", verb="爱", topic="深度学习"):
    chinese, english = _feeling(subject, verb, topic)
    return english, chinese.replace("爱", "(爱|热爱|喜欢|喜爱)") + "。"


def crossing(animal="动物", state="累"):
    english = (
        f"The {ANIMALS.get(animal, 'animal')} didn't cross the (street|road) because it was too {STATES[state]}\\."
    )
    return f"{animal}没有穿过马路，因为它太{state}了。", english


SENTENCES = [chase(), chase("狗", "追", "猫"), love(), love_in_english(), crossing()]
SEEN = {"狗追兔子", "我爱数学", "我爱音乐", "I love math", "I love music"}  # in the training text, so no test of it


def variants():
    """By classroom sentence: every swap of one word for another from the lists above."""

    def swaps(make, *slots):
        words = [first for first, _ in slots]
        cases = {make(*words[:i], word, *words[i + 1 :]) for i, (_, others) in enumerate(slots) for word in others}
        return sorted(case for case in cases - set(SENTENCES) if case[0] not in SEEN)

    feelings = ("我", SUBJECTS), ("爱", FEELINGS)
    return {
        "猫追狗": swaps(chase, ("猫", ANIMALS), ("追", VERBS), ("狗", ANIMALS)),
        "狗追猫": swaps(chase, ("狗", ANIMALS), ("追", VERBS), ("猫", ANIMALS)),
        "我爱自然语言处理": swaps(love, *feelings, ("自然语言处理", TOPICS)),
        "I love deep learning": swaps(love_in_english, *feelings, ("深度学习", TOPICS)),
        "动物没有穿过马路…": swaps(crossing, ("动物", ANIMALS), ("累", STATES)),
    }


def is_right(translation, pattern):
    return re.fullmatch(pattern, translation) is not None
