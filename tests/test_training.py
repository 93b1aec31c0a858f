import itertools
import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import viz_transformer as vt
from viz_transformer.cli import main
from viz_transformer.text.objectives import shifted
from viz_transformer.training import run
from viz_transformer.training.batches import batches
from viz_transformer.corpus import read_pairs, read_sentences
from viz_transformer.training.evaluation import bleu
from viz_transformer.training.glossary import glossary
from viz_transformer.training.speed import _QuickDropout

ANIMALS = {"猫": "cat", "狗": "dog", "马": "horse", "牛": "cow"}
PAIRS = [(f"{a}追{b}。", f"The {ANIMALS[a]} chases the {ANIMALS[b]}.") for a, b in itertools.permutations(ANIMALS, 2)]


@pytest.fixture
def train(tmp_path):
    pairs, sentences = tmp_path / "pairs.tsv", tmp_path / "sentences.txt"
    pairs.write_text("".join(f"{zh}\t{en}\n" for zh, en in PAIRS * 4), encoding="utf-8")
    sentences.write_text("猫追猫。\nThe dog chases the dog.\n", encoding="utf-8")

    def command(out, *more):
        sizes = ["--width=32", "--heads=2", "--layers=1", "--batch-tokens=100", "--epochs=3", "--plain-epochs=1"]
        files = [f"--pairs={pairs}", f"--sentences={sentences}", f"--out={tmp_path / out}"]
        return main(["train", *files, *sizes, "--device=cpu", *more])

    return command


def test_the_command_trains_a_model_that_translates(train, tmp_path):
    assert train("model", "--epochs=60", "--plain-epochs=60", "--learning-rate=0.01", "--dropout=0") == 0
    model = vt.load(tmp_path / "model")
    assert [model.translate(zh) for zh, _ in PAIRS] == [en for _, en in PAIRS]
    assert model.trace(PAIRS[0][1]).output_text == PAIRS[0][0]


def test_a_resumed_run_equals_an_unbroken_one_and_the_seed_matters(train, tmp_path, monkeypatch, capsys):
    def interrupted(learner, groups, epoch, settings, real=run._epoch):
        if epoch == 2:
            raise KeyboardInterrupt
        return real(learner, groups, epoch, settings)

    with monkeypatch.context() as patch:
        patch.setattr(run, "_epoch", interrupted)
        with pytest.raises(SystemExit, match="same command"):
            train("broken")
    assert train("broken", "--seed=1") == 2
    assert "other data or settings" in capsys.readouterr().err
    assert (train("broken"), train("whole"), train("other", "--seed=1")) == (0, 0, 0)
    assert "Resuming after epoch 2" in capsys.readouterr().out
    broken, whole, other = (
        (tmp_path / name / "model.safetensors").read_bytes() for name in ("broken", "whole", "other")
    )
    assert broken == whole != other


def test_a_finished_model_is_never_overwritten(train, capsys):
    assert (train("model", "--epochs=1"), train("model", "--epochs=1")) == (0, 2)
    assert "already holds a model" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--heads=5", "split evenly"),
        ("--epochs=0", "--epochs is 0"),
        ("--dropout=nan", "--dropout"),
        ("--dev=no", "no"),
    ],
)
def test_bad_flags_are_named(train, capsys, flag, cause):
    assert train("model", flag) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        'zh\ten\tzh_id\n你好。\t"Hi," I said.\t1\n走！\tGo!\t2\n',
        '\ufeffMy pairs\r\n\r\nZH\tEN\r\n你好。 \t"""Hi,"" I said."\r\n\t\r\n走！\tGo!',
        '"Hi," I said.\t你好。\tCC-BY 2.0 (France)\nGo!\t走！\tCC-BY 2.0 (France)\n',  # ManyThings
        '1\t你好。\t7\t"Hi," I said.\n2\t走！\t8\tGo!\n',  # Tatoeba
        'zh_id\ten\tzh\n1\t"Hi," I said.\t你好。\n2\tGo!\t走！\n',
    ],
)
def test_pairs_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "pairs").write_bytes(text.encode())
    assert read_pairs(tmp_path / "pairs") == [("你好。", '"Hi," I said.'), ("走！", "Go!")]


@pytest.mark.parametrize(
    ("reader", "data", "cause"),
    [
        (read_pairs, "你好\tHi\n".encode("gbk"), "not UTF-8"),
        (read_pairs, "你好,Hi\n".encode(), "with a tab"),
        (read_pairs, "你好\tHi\n走\tGo\n来\n".encode(), "Line 3"),
        (read_pairs, b"zh\ten\n", "no sentences"),
        (read_pairs, '走\tGo\n来\tCome\n好\t"Very\tgood"\n'.encode(), "Line 3.*quoted cell"),
        (read_sentences, b"Hi\n1\tGo\n", "Line 2"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, reader, data, cause):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(vt.InputError, match=cause):
        reader(tmp_path / "file")


@given(st.lists(st.tuples(st.integers(1, 20), st.integers(2, 20)), min_size=1, max_size=60))
def test_batches_hold_every_example_once_within_the_budget(lengths):
    examples = [shifted([i] * source, [i] * target) for i, (source, target) in enumerate(lengths)]
    groups = batches(examples, 50, random.Random(0))
    assert sorted(example for group in groups for example in group) == sorted(examples)
    for group in groups:
        assert len(group) * (max(len(e.source) for e in group) + max(len(e.read) for e in group)) <= 100


def test_the_glossary_pairs_words_that_keep_company():
    found = {word: phrase for phrase, word in glossary(PAIRS * 2)}
    assert {found[word]: word for word in ANIMALS.values()} == ANIMALS


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = _QuickDropout(0.1)(torch.ones(301, 333))
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.005)


def test_bleu_ignores_case_and_letter_width():
    assert bleu(["我有ａ只猫,你呢?"], ["我有A只猫，你呢？"], "zh") == pytest.approx(100)
