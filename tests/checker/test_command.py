"""`viz-transformer check`, on scripts as they stand."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from viz_transformer.checker.job import Job, report_on
from viz_transformer.cli import main

from . import zoo
from .slips import HOMEWORK, PROGRAMS, SLIPS, report_with

CALL = "\nmodel = Model(30, 24, 3, 40, 1, False)\nmodel(torch.randint(1, 30, (2, 6)))\n"


def kinds(report):
    return [fault.kind for fault in report.faults]


@pytest.fixture
def script(tmp_path):
    def report(text, encoding="utf-8", **options):
        (tmp_path / "work.py").write_text(text, encoding)
        return report_on(Job(str(tmp_path / "work.py"), **options), one_of_many=True)

    return report


@pytest.mark.parametrize("program", PROGRAMS)
def test_correct_homework_has_no_fault(tmp_path, program):
    report = report_with(tmp_path, program)
    assert report.ok, report
    assert {"softmax", "scale"} <= {note.check for note in report.passed}
    assert report.passes <= 20


@pytest.mark.parametrize(("program", "old", "new", "kind"), SLIPS[2::5])  # benchmarks/checker.py runs them all
def test_a_mistake_in_homework_is_named(tmp_path, program, old, new, kind):
    assert kind in kinds(report_with(tmp_path, program, old, new))


def test_a_file_and_its_import_may_be_saved_as_gbk(tmp_path, script):
    wrong = zoo.source("separate", "tiny fill").replace("-1e-9)", "-1e-9)  # 遮住后面的词")
    (tmp_path / "模型.py").write_text(wrong, "gbk")
    (fault,) = script(f"from 模型 import *  # 作业{CALL}print('完成')", "gbk").faults
    assert fault.file.endswith("模型.py")
    assert fault.places[0].code.endswith("# 遮住后面的词")
    assert not (tmp_path / "__pycache__").exists()


def test_a_script_of_classes_is_given_a_line_that_works(script):
    text = (HOMEWORK / "classes.py").read_text("utf-8")
    listing = script(text)
    assert not listing.ok
    assert "  SelfAttention(embed_size, heads)\n" in listing.text()
    assert script(text, model=shlex.split(listing.text().split("\n")[-1])[-1]).ok
    assert "inputs that the checker made" in script(text + "\nmodel = Transformer(50, 60)").text()


@pytest.mark.parametrize(
    ("program", "model"),
    [
        ("annotated.py", "EncoderDecoder(11)"),
        ("annotated.py", "Heads(4, 32)"),
        ("wrapped.py", "Seq2Seq(1, 32, 4, 50)"),
        ("wrapped.py", "nn.Transformer(16, 2, 1, 1, 8)"),
        ("blog.py", "MultiHeadAttention()"),
    ],
)
def test_masks_are_made_in_the_form_that_the_model_takes(script, program, model):
    classes = (HOMEWORK / program).read_text("utf-8").split("\nmodel = ")[0]
    report = script(classes, model=model)
    assert report.ok, report
    assert "causal" in {note.check for note in report.passed}
    if "-1e9" in classes:
        assert kinds(script(classes.replace("-1e9", "-1e-9"), model=model)) == ["mask-ineffective"]


def test_inputs_may_be_given(script):
    text = zoo.source("fused", "sees the next token")
    report = script(text, model="Model(30, 24, 3, 40, 1, False)", inputs="torch.ones(1, 5).long() + 2")
    assert kinds(report) == ["mask-off-by-one"]


@pytest.mark.parametrize(("model", "words"), [("Modle(3)", "Model(vocabulary, width"), ("Model", "needs its brackets")])
def test_a_model_that_cannot_be_built_is_no_fault_of_the_script(script, model, words):
    report = script(zoo.source("fused"), model=model)
    assert report.faults == []
    assert words in report.error.said("en")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("self.own = Attention", "self.own = Atention"), "misspelling of “Attention”"),
        (("Linear(width, inner)", "Linear(width，inner)"), "full-width"),
        (("        super().__init__()\n", ""), "super().__init__()"),
        (("return self.out(x)", "self.out(x)"), "Model.forward returns nothing"),
    ],
)
def test_a_script_that_crashes(script, change, words):
    report = script(zoo.source("separate").replace(*change) + CALL.rstrip() + ".shape")
    assert kinds(report)[0] == "crash"
    assert words in report.faults[0].said("mend")


@pytest.mark.parametrize("model", [None, "Model(30, 24, 3, 40, 1, False)"])
def test_an_ignored_size_is_named_beside_the_crash_that_it_causes(script, model):
    text = zoo.source("separate").replace("nn.Linear(width, width)", "nn.Linear(512, 512)")
    text = text.replace("width // heads, width", "512 // heads, 512")
    crash, size = script(text + CALL * (not model), model=model).faults
    assert "self.q 512 → 512" in crash.said("evidence")
    assert size.message == "Attention is given width = 24, and ignores it."


def test_a_size_that_is_ignored_but_happens_to_fit_is_a_question(script):
    report = script(zoo.source("separate", "size ignored") + CALL.replace("40", "48"))
    assert report.ok
    assert [question.case for question in report.questions] == ["size_coincides"]


def test_made_inputs_show_a_model_that_needs_both_sentences_equally_long(script):
    text = (HOMEWORK / "classes.py").read_text("utf-8").replace("x.reshape(N, -1,", "x.reshape(N, query.size(1),")
    (fault,) = script(text, model="Transformer(100, 100)").faults
    assert "K and V use their own length" in fault.said("mend")


@pytest.mark.parametrize("model", [None, "Model(30, 24, 3, 40, 1, False)"])
def test_an_annotation_may_name_what_was_never_imported(script, model):
    plain = zoo.source("separate", "join") + CALL * (not model)
    annotated = re.sub(r"(def (__init__|forward)\(self, \w+)", r"\1: Optional[Missing]", plain)
    assert annotated.count("Missing") > 3
    assert kinds(script(annotated, model=model)) == ["head-join"]
    assert script(annotated, model=model).passed == script(plain, model=model).passed


def test_a_script_with_loader_processes_is_checked(script):
    main = """
if __name__ == "__main__":
    model = Model(30, 24, 3, 40, 1, False)
    for batch in torch.utils.data.DataLoader(torch.randint(1, 30, (4, 6)), batch_size=2, num_workers=1):
        model(batch)
"""
    assert kinds(script(zoo.source("separate", "join") + main)) == ["head-join"]


def test_a_later_crash_keeps_what_was_found(script):
    report = script(zoo.source("separate", "join") + CALL + "open('data.txt')")
    assert kinds(report) == ["crash", "head-join"]


def test_an_error_that_the_script_expects_is_no_crash(script):
    assert script(zoo.source("fused") + CALL + "try:\n    model(torch.ones(3))\nexcept Exception:\n    pass").ok


def test_inference_without_eval_is_a_question(script):
    text = (
        zoo.source("fused").replace("nn.ReLU()", "nn.Dropout()")
        + CALL
        + "with torch.no_grad():\n    model(torch.ones(1, 4).long())"
    )
    assert [question.kind for question in script(text).questions] == ["eval-missing"]


@pytest.mark.parametrize(
    ("ending", "words"),
    [("while True: pass", "still running"), ("import os; os._exit(0)", "without warning"), ("exit('bye')", "bye")],
)
def test_however_a_script_ends_its_findings_are_kept(script, ending, words):
    report = script(zoo.source("fused", "join") + CALL + ending, timeout=6)
    assert kinds(report) == ["head-join"]
    assert words in report.text()


def test_a_folder_of_submissions(tmp_path, capsys):
    texts = {"an": zoo.source("fused") + CALL, "bo": zoo.source("bmm", "no scale") + CALL, "cy": "print('{')"}
    for name, text in texts.items():
        (tmp_path / "class" / name).mkdir(parents=True)
        (tmp_path / "class" / name / "work.py").write_text(text)
    command = ["check", str(tmp_path / "class"), "--json", "--lang", "zh", "--html", str(tmp_path / "out")]
    assert main([*command, "--scaled"]) == 1
    an, bo, cy = json.loads(capsys.readouterr().out)
    assert (an["ok"], bo["faults"][0]["kind"], cy["ok"]) == (True, "wrong-scale", False)
    assert bo["faults"][0]["message"] in (tmp_path / "out/bo-work.html").read_text("utf-8")
    assert main(command) == 2  # no fault, but no attention in one
    shutil.rmtree(tmp_path / "class/cy")
    assert main(command) == 0


def test_the_command_on_one_file_exits_with_1_and_imports_no_torch_itself(tmp_path):
    (tmp_path / "work.py").write_text(zoo.source("einsum", "softmax over queries") + CALL + "input()")
    code = (
        "import sys; from viz_transformer.cli import main; c = main(); assert 'torch' not in sys.modules; sys.exit(c)"
    )
    done = subprocess.run([sys.executable, "-c", code, "check", tmp_path / "work.py"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "[softmax-axis]" in done.stdout
    assert "weights = F.softmax(scores, dim=-2)" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.py"], "Cannot read missing.py"),
        (["work.ipynb"], "is a notebook"),
        (["empty"], "no Python file"),
        (["work.py", "--inputs", "1"], "needs --model"),
        (["work.py", "--timeout", "0"], "positive"),
        (["work.py", "--args", "'"], "cannot be split"),
        (["work.py", "--html", "work.py"], "would overwrite"),
    ],
)
def test_bad_arguments_are_named(tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "work.py").touch()
    assert main(["check", *arguments]) == 2
    assert words in capsys.readouterr().err
