import pytest

import viz_transformer as vt
from viz_transformer.cli import main


def test_too_large_a_file_asks_what_to_keep_and_leaves_the_old_one(translator, tmp_path):
    trace, path = translator.trace("猫追狗。" * 64, target="a cat " * 100), tmp_path / "lesson.html"
    path.write_text("old")
    with pytest.raises(vt.InputError, match=r"limit is 50 MB. Which layers or heads"):
        trace.save_html(path)
    assert path.read_text() == "old"
    trace.save_html(path, layers=[0], heads=[1, 2])
    assert 5_000_000 < path.stat().st_size < 50_000_000
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--layers", "9"], "layer [9]"),
        (["--pair", "x"], "takes no “pair”"),
        (["-o", "nowhere/x.html"], "Cannot write"),
    ],
)
def test_the_command_names_what_is_wrong(tmp_path, monkeypatch, capsys, more, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["export", "hello", "-o", "x.html", *more]) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
