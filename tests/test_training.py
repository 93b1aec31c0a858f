import itertools
import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import viz_transformer as vt
from viz_transformer.cli import main
from viz_transformer.model import Config
from viz_transformer.text.objectives import next_token, shifted
from viz_transformer.training import learner, run
from viz_transformer.training.batches import batches
from viz_transformer.training.evaluation import bleu
from viz_transformer.training.glossary import glossary
from viz_transformer.training.recipes import RECIPES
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


@pytest.mark.parametrize("like", [name for name in RECIPES if name != "translator"])
def test_each_recipe_trains_a_model_that_opens(train, tmp_path, like):
    assert train("model", f"--like={like}", "--epochs=2", "--heads=4") == 0
    assert vt.load(tmp_path / "model").trace("猫追[MASK]").heads()[-1].explained
    assert vt.load(tmp_path / "model").stored.task == RECIPES[like].task


def test_a_sample_can_be_trained_further_but_only_in_its_own_design(train, tmp_path, capsys):
    further = ["--start-from=tiny-t5", "--like=tiny-t5", "--hide", "0.1", "0.4", "--repeat-chinese=2", "--epochs=1"]
    assert train("model", *further) == 2
    assert "--start-from needs" in capsys.readouterr().err
    assert train("model", *further, "--width=144", "--heads=6", "--layers=2") == 0
    before, after = (vt.load(name).module.embedding.weight for name in ("tiny-t5", tmp_path / "model"))
    assert 0 < (after - before).abs().max() < 0.02


def test_a_short_text_gets_enough_epochs_and_a_dry_run_shows_it(train, tmp_path, capsys):
    tiny = RECIPES["tiny-gpt"]
    assert tiny.for_text_of(5000).settings.epochs > 100 > tiny.for_text_of(10**7).settings.epochs == 3
    assert train("model", "--dry-run") == 0
    assert "Read 48 pairs:\n  猫追狗。 | The cat chases the dog." in capsys.readouterr().out
    assert not (tmp_path / "model").exists()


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
        ("--hide=2", "--hide is 2"),
    ],
)
def test_bad_flags_are_named(train, capsys, flag, cause):
    assert train("model", flag) == 2
    assert cause in capsys.readouterr().err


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


@pytest.mark.parametrize("native", [False, True])
def test_bfloat16_is_used_only_where_the_hardware_has_it(monkeypatch, native):
    monkeypatch.setattr(learner, "has_bfloat16", lambda device: native)
    pupil = learner.Learner(Config(20, 8, 2, 0, 1, 16), torch.device("cpu"), 0)
    with torch.profiler.profile(record_shapes=True) as profile:
        pupil.step([next_token([9, 10, 11])], 0.01, 1)
    products = [event for event in profile.events() if event.name in ("aten::mm", "aten::addmm")]
    assert {"BFloat16" in event.input_dtypes[0] for event in products} == {native}
