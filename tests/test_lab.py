import itertools
import math
import random
import time

import psutil
import pytest
import torch

import viz_transformer as vt
from viz_transformer.corpus import Corpus
from viz_transformer.folder import write_folder
from viz_transformer.lab import jobs, worker
from viz_transformer.lab.plan import KEPT, RIGHT, WRONG, LabRun, Plan
from viz_transformer.lab.tasks import OwnText, Symbols
from viz_transformer.saved import save_as, saved_models
from viz_transformer.text.special import FIRST_PLAIN

from .test_training import PAIRS


def last(run, side=RIGHT):
    return run.snapshot(side, run.steps(side)[-1])


def weights(run):
    return worker.stored(run, RIGHT).module.state_dict()


def wait_for(condition):
    deadline = time.monotonic() + 600  # the worker runs at low priority, so a busy machine starves it
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def reversing(tmp_path_factory):
    run = LabRun.create(tmp_path_factory.mktemp("lab"), Plan(mistake="unmasked"))
    jobs.start(run)
    wait_for(lambda: jobs.state(run) == "over")
    return run


def test_reversing_is_learned_and_its_anti_diagonal_appears(reversing):
    assert last(reversing)["accuracy"] >= 0.99
    cross = sum(torch.tensor(head[3]) for head in last(reversing)["heads"] if head[0] == "cross")
    assert cross.argmax(-1)[:8].tolist() == list(range(7, -1, -1))


def test_without_the_causal_mask_the_loss_is_fine_and_it_cannot_generate(reversing):
    assert last(reversing, WRONG)["curve"][-1]["loss"] < 0.05
    assert last(reversing, WRONG)["accuracy"] < 0.2


def test_no_test_sequence_is_ever_in_a_batch():
    task, rng = Symbols("sort"), random.Random(1)
    trained = {tuple(example.source) for _ in range(300) for example in task.batch(rng)}
    assert not trained & {tuple(example.source) for example in (*task.tests, task.shown)}
    assert [token - FIRST_PLAIN for token in task.shown.expected[:-1]] == [1, 2, 3, 4, 5, 6, 8, 9]


def test_the_opened_step_adds_up(reversing):
    step, opened = 10, reversing.snapshot(RIGHT, 10)["opened"]
    for read, expected, losses in zip(opened["read"], opened["expected"], opened["losses"], strict=True):
        assert read[1:] == expected[:-1]
        assert [loss > 0 for loss in losses] == [i < len(expected) for i in range(len(losses))]
    assert opened["counted"] < math.prod(opened["shape"])
    before, m, v, after = (torch.tensor(opened["adam"][name]) for name in ("before", "m", "v", "after"))
    update = -opened["rate"] * m / (1 - 0.9**step) / ((v / (1 - 0.98**step)).sqrt() + 1e-9)
    torch.testing.assert_close(after, before + update, atol=1e-7, rtol=0)


def test_a_saved_model_opens_by_name_and_is_never_overwritten(reversing):
    def write(folder):
        write_folder(folder, worker.stored(reversing, RIGHT))

    home = save_as("倒序 1", write).parent
    assert vt.load("倒序 1").trace("27 0 94").output_text == "4 9 0 7 2"
    for name, cause in [("倒序 1", "already"), ("Translator", "already"), ("../x", "A name has"), ("", "A name has")]:
        with pytest.raises(vt.InputError, match=cause):
            save_as(name, write)

    def fail_half_way(folder):
        write(folder)
        raise OSError(28, "No space left on device")

    with pytest.raises(vt.InputError, match="No space"):
        save_as("other", fail_half_way)
    assert "other" not in saved_models()
    assert not list(home.glob(".*"))


def test_a_paused_run_ends_like_an_unbroken_one(tmp_path):
    whole, broken = (LabRun.create(tmp_path, Plan(steps=40)) for _ in range(2))
    worker.train(whole, RIGHT)
    calls = itertools.count()
    worker.train(broken, RIGHT, stop=lambda: next(calls) == 16)
    assert (broken.steps(RIGHT)[-1], jobs.state(broken)) == (17, "paused")
    worker.train(broken, RIGHT)
    torch.testing.assert_close(weights(whole), weights(broken), atol=0, rtol=0)


def test_a_killed_run_resumes_from_its_checkpoint(tmp_path):
    run = LabRun.create(tmp_path, Plan(steps=5000))
    jobs.start(run)
    wait_for((run.folder / RIGHT / "checkpoint.pt").exists)
    for child in psutil.Process().children():
        if "viz_transformer.lab.worker" in child.cmdline():
            child.kill()
    wait_for(lambda: jobs.state(run) == "paused")
    done = worker.resumed(run, RIGHT)[0].done
    worker.train(run, RIGHT, stop=lambda: True)
    assert worker.resumed(run, RIGHT)[0].done == done + 1 > 1


def test_a_diverging_run_stops_with_a_message_and_visitors_wait_their_turn(tmp_path):
    first, second = (LabRun.create(tmp_path, Plan(learning_rate=10)) for _ in range(2))
    for run in (first, second):
        jobs.start(run, queued=True)
    assert (jobs.state(second), jobs.ahead_of(second)) == ("waiting", 1)
    jobs.pause(second)
    wait_for(lambda: jobs.state(first) == "over")
    assert "learning rate of 10 is too high" in str(first.failure(RIGHT))
    assert (jobs.state(second), second.steps(RIGHT)) == ("paused", [])


@pytest.mark.parametrize("corpus", [Corpus(PAIRS, []), Corpus([], [text for pair in PAIRS for text in pair])])
def test_own_text_trains_a_model_of_the_right_kind(tmp_path, corpus):
    run = LabRun.create(tmp_path, Plan("text", steps=60), corpus)
    worker.train(run, RIGHT)
    curve, task = last(run)["curve"], OwnText(corpus)
    assert curve[-1]["test_loss"] < curve[0]["test_loss"] / 2
    assert not any(example in task.tests for seed in range(20) for example in task.batch(random.Random(seed)))
    write_folder(tmp_path / "model", worker.stored(run, RIGHT))
    assert vt.load(tmp_path / "model").family == ("translator" if corpus.pairs else "decoder")


def test_too_little_text_is_refused_and_only_the_newest_runs_are_kept(tmp_path):
    with pytest.raises(vt.InputError, match="at least 10"):
        LabRun.create(tmp_path, Plan("text"), Corpus([], ["the same"] * 50))
    runs = [LabRun.create(tmp_path, Plan()) for _ in range(KEPT + 3)]
    assert len(LabRun.all_in(tmp_path)) == KEPT
    oldest = LabRun.all_in(tmp_path)[-1]
    LabRun.create(tmp_path, Plan(), busy=[oldest])
    assert oldest in LabRun.all_in(tmp_path)
    assert LabRun.named(tmp_path, runs[-1].folder.name) == runs[-1]
    assert LabRun.named(tmp_path / "sub", f"../{runs[-1].folder.name}") is None
