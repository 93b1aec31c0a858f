"""Write sentence pairs that teach the translator the classroom's vocabulary.

The word lists and frames are model-written. No pair is a classroom sentence or a near copy of one,
so those sentences, and what a class makes by swapping one of their words, stay unseen.

    python recipes/classroom_pairs.py classroom.tsv
"""

import random
import re
import sys
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path

Pair = tuple[str, str]

HELD_OUT = [
    ("猫追狗", "the cat chases the dog"),
    ("狗追猫", "the dog chases the cat"),
    ("我爱自然语言处理", "I love natural language processing"),
    ("我爱深度学习", "I love deep learning"),
    ("动物没有穿过马路，因为它太累了", "the animal didn't cross the street because it was too tired"),
]
NEAR = 0.66  # two words in three


def table(text: str) -> list[list[str]]:
    return [entry.strip().split("/") for entry in text.split(",")]


ANIMALS = table("""猫/cat, 狗/dog, 猫/cat, 狗/dog, 动物/animal, 动物/animal, 老鼠/mouse, 兔子/rabbit, 鸟/bird, 鱼/fish,
    马/horse, 牛/cow, 羊/sheep, 猪/pig, 鸡/chicken, 鸭子/duck, 狐狸/fox, 狼/wolf, 熊/bear, 熊猫/panda, 老虎/tiger,
    狮子/lion, 大象/elephant, 猴子/monkey, 蛇/snake, 青蛙/frog, 乌龟/turtle, 蝴蝶/butterfly, 鹿/deer, 松鼠/squirrel,
    小猫/kitten, 小狗/puppy, 机器人/robot""")
PEOPLE = table("男孩/boy, 女孩/girl, 老师/teacher, 学生/student, 孩子/child, 医生/doctor, 农民/farmer")
LOOKS = table("黑/black, 白/white, 大/big, 饥饿的/hungry, 可爱的/cute, 聪明的/clever, 金黄色的/golden")
ACTIONS = table("""追/chases/chase, 追/chases/chase, 追/chases/chase, 咬/bites/bite, 吃/eats/eat, 喜欢/likes/like,
    爱/loves/love, 怕/is afraid of/, 讨厌/hates/hate, 帮助/helps/help, 跟着/follows/follow, 看见/sees/see""")
DEEDS = table("追/chased/chase, 咬/bit/bite, 吃/ate/eat, 看见/saw/see, 抓到/caught/catch, 找到/found/find")
PLACES = table("公园里/in the park, 花园里/in the garden, 森林里/in the forest, 房间里/in the room, 街上/in the street")
WAYS = table("""马路/the street, 马路/the street, 街道/the street, 河/the river, 桥/the bridge, 森林/the forest,
    公园/the park, 田野/the field, 沙漠/the desert""")
STATES = table("""累/tired, 累/tired, 饿/hungry, 害怕/scared, 小/small, 大/big, 老/old, 慢/slow, 懒/lazy, 忙/busy,
    困/sleepy, 胖/fat, 重/heavy""")
WAY_STATES = table("宽/wide, 宽/wide, 窄/narrow, 长/long, 危险/dangerous, 远/far, 拥挤/crowded")
DOINGS = table("""睡觉/sleep, 回家/go home, 吃东西/eat, 跑/run, 动/move, 游泳/swim, 出去/go out, 来/come, 玩/play,
    喝水/drink water, 爬树/climb the tree, 离开/leave""")
SUBJECTS = table("""我/I/, 我/I/, 你/you/, 我们/we/, 他们/they/, 他/he/s, 她/she/s, 汤姆/Tom/s, 玛丽/Mary/s,
    我的老师/my teacher/s, 我的朋友/my friend/s, 学生们/the students/, 很多人/many people/, 这个女孩/this girl/s""")
TOPICS = table("""自然语言处理/natural language processing, 自然语言处理/natural language processing,
    自然语言处理/natural language processing, 深度学习/deep learning, 深度学习/deep learning, 深度学习/deep learning,
    机器学习/machine learning, 机器翻译/machine translation, 人工智能/artificial intelligence,
    强化学习/reinforcement learning,
    计算机视觉/computer vision, 计算机科学/computer science, 神经网络/neural networks, 语言模型/language models,
    线性代数/linear algebra, 图像处理/image processing, 语音识别/speech recognition, 数据科学/data science,
    注意力机制/attention mechanisms, 自然语言/natural language, 数学/math, 编程/programming, 物理/physics""")
INTERESTS = table("""
    爱/love/loves, 爱/love/loves, 喜欢/like/likes, 讨厌/hate/hates, 研究/study/studies, 教/teach/teaches,
    学习/study/studies, 使用/use/uses, 理解/understand/understands, 需要/need/needs""")
REMARKS = table("""很有趣/interesting, 很难/difficult, 很有用/useful, 很重要/important, 很简单/simple""")
PARTS = table("""模型/model, 编码器/encoder, 解码器/decoder, 矩阵/matrix, 向量/vector, 句子/sentence, 单词/word,
    位置/position, 权重/weight, 掩码/mask, 神经网络/neural network, 算法/algorithm, 项圈/collar""")


def creature(rng: random.Random) -> Pair:
    zh, en = rng.choice(ANIMALS if rng.random() < 0.85 else PEOPLE)
    if len(zh) < 3 and not zh.startswith("小") and rng.random() < 0.12:
        look_zh, look_en = rng.choice(LOOKS)
        return look_zh + zh, f"the {look_en} {en}"
    return zh, f"the {en}"


def one_acts_on_another(rng: random.Random) -> Pair:
    (a_zh, a), (b_zh, b) = creature(rng), creature(rng)
    (does_zh, does, _), (did_zh, did, do) = rng.choice(ACTIONS), rng.choice(DEEDS)
    place_zh, place = rng.choice(PLACES)
    frames = [
        (f"{a_zh}{does_zh}{b_zh}", f"{a} {does} {b}"),
        (f"{a_zh}{did_zh}了{b_zh}", f"{a} {did} {b}"),
        (f"{a_zh}没有{did_zh}{b_zh}", f"{a} didn't {do} {b}"),
        (f"{a_zh}在{place_zh}追{b_zh}", f"{a} chases {b} {place}"),
        (f"{a_zh}正在追{b_zh}", f"{a} is chasing {b}"),
        (f"{a_zh}每天都追{b_zh}", f"{a} chases {b} every day"),
    ]
    return rng.choices(frames, weights=[12, 3, 2, 1, 1, 1])[0]


def crossing_and_reasons(rng: random.Random) -> Pair:
    (a_zh, a), (way_zh, way), (do_zh, do) = rng.choice(ANIMALS), rng.choice(WAYS), rng.choice(DOINGS)
    (state_zh, state), (wide_zh, wide) = rng.choice(STATES), rng.choice(WAY_STATES)
    who_zh, who, _ = rng.choice(SUBJECTS)
    return rng.choice(
        [
            (f"{a_zh}穿过了{way_zh}", f"the {a} crossed {way}"),
            (f"{a_zh}没有穿过{way_zh}", f"the {a} didn't cross {way}"),
            (f"{a_zh}没有{do_zh}，因为它太{state_zh}了", f"the {a} didn't {do} because it was too {state}"),
            (f"{a_zh}想{do_zh}，因为它太{state_zh}了", f"the {a} wanted to {do} because it was too {state}"),
            (f"{a_zh}穿过了{way_zh}，因为它想{do_zh}", f"the {a} crossed {way} because it wanted to {do}"),
            (f"{who_zh}没有穿过{way_zh}，因为下雨了", f"{who} didn't cross {way} because it was raining"),
            (f"{who_zh}不喜欢{way_zh}，因为它太{wide_zh}了", f"{who} didn't like {way} because it was too {wide}"),
            (f"{who_zh}帮助了{a_zh}，因为它太{state_zh}了", f"{who} helped the {a} because it was too {state}"),
        ]
    )


def fields_of_study(rng: random.Random) -> Pair:
    (who_zh, who, third), (topic_zh, topic), (also_zh, also) = (rng.choice(t) for t in (SUBJECTS, TOPICS, TOPICS))
    (verb_zh, *forms), (remark_zh, remark) = rng.choice(INTERESTS), rng.choice(REMARKS)
    verb, be = forms[bool(third)], "are" if topic.endswith(("ks", "ls", "ms")) else "is"
    frames = [
        (f"{who_zh}{verb_zh}{topic_zh}", f"{who} {verb} {topic}"),
        (f"{who_zh}{verb_zh}{topic_zh}和{also_zh}", f"{who} {verb} {topic} and {also}"),
        (f"{topic_zh}{remark_zh}", f"{topic} {be} {remark}"),
        (f"{who_zh}觉得{topic_zh}{remark_zh}", f"{who} think{third} {topic} {be} {remark}"),
        (f"{who_zh}想在大学学习{topic_zh}", f"{who} want{third} to study {topic} at university"),
        (f"{who_zh}买了一本关于{topic_zh}的书", f"{who} bought a book about {topic}"),
        (f"{who_zh}用电脑学习{topic_zh}", f"{who} use{third} a computer to study {topic}"),
    ]
    return rng.choices(frames, weights=[8, 2, 1, 2, 1, 1, 1])[0]


def parts_of_a_model(rng: random.Random) -> Pair:
    (who_zh, who, third), (part_zh, part), (remark_zh, remark) = (rng.choice(t) for t in (SUBJECTS, PARTS, REMARKS))
    return rng.choice(
        [
            (f"这个{part_zh}{remark_zh}", f"this {part} is {remark}"),
            (f"{who_zh}需要一个新的{part_zh}", f"{who} need{third} a new {part}"),
            (f"{who_zh}改变了这个{part_zh}", f"{who} changed this {part}"),
            (f"注意力{remark_zh}", f"attention is {remark}"),
        ]
    )


def english_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[a-z']+", text.lower()) if word not in ("the", "a")]


def is_near_copy(zh: str, en: str) -> bool:
    """Whether either side shares two thirds of its characters or words with a classroom sentence."""
    if "猫" in zh and "狗" in zh:
        return True
    return any(
        SequenceMatcher(None, zh.rstrip("。"), held_zh).ratio() >= NEAR
        or SequenceMatcher(None, english_words(en), english_words(held_en)).ratio() >= NEAR
        for held_zh, held_en in HELD_OUT
    )


def write_pairs() -> list[Pair]:
    rng = random.Random(0)
    draws: dict[Callable[[random.Random], Pair], int] = {
        one_acts_on_another: 1700,
        crossing_and_reasons: 1100,
        fields_of_study: 1400,
        parts_of_a_model: 200,
    }
    drawn = dict(frame(rng) for frame, count in draws.items() for _ in range(count))
    sentences = [(f"{zh}。", f"{en[0].upper()}{en[1:]}.") for zh, en in drawn.items()]
    words = dict(ANIMALS + PEOPLE + TOPICS + PARTS)  # a class also tries single words
    return [pair for pair in [*sentences, *words.items()] if not is_near_copy(*pair)]


if __name__ == "__main__":
    rows = [("zh", "en"), *write_pairs()]
    Path(sys.argv[1]).write_text("".join(f"{zh}\t{en}\n" for zh, en in rows), encoding="utf-8")
