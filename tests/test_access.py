import threading

import pytest

from viz_transformer.ui.access import looks_local
from viz_transformer.ui.lanes import Lane

LOCAL = {"host": "localhost:8501", "origin": "http://localhost:8501"}


@pytest.mark.parametrize(
    ("client", "host"), [("127.0.0.1", "127.0.0.1:8501"), ("::1", "[::1]:8501"), ("::ffff:127.0.0.1", "localhost:8501")]
)
def test_a_browser_on_this_machine_is_local(client, host):
    assert looks_local(client, 8501, {"host": host, "origin": f"http://{host}"})


@pytest.mark.parametrize(
    ("client", "headers"),
    [
        ("192.168.1.9", {}),
        ("", {}),
        ("127.0.0.1", {"host": "class.example"}),
        ("127.0.0.1", {"host": "localhost:9000"}),
        ("127.0.0.1", {"host": "localhost:x"}),
        ("127.0.0.1", {"host": "localhost.example:8501"}),
        ("127.0.0.1", {"origin": "https://class.example"}),  # a proxy that rewrites Host, and adds nothing
        ("127.0.0.1", {"x-forwarded-for": "127.0.0.1"}),
        ("127.0.0.1", {"forwarded": "for=unknown"}),
        ("127.0.0.1", {"cf-connecting-ip": "192.0.2.1"}),
    ],
)
def test_anyone_else_is_not(client, headers):
    assert not looks_local(client, 8501, LOCAL | headers)


def test_work_stops_when_its_follower_is_interrupted():
    lane, ended = Lane(yields=False), threading.Event()

    def work(progress):
        while progress(1, 2):
            ended.wait(0.01)
        ended.set()

    def show(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lane.follow(work, show)
    assert ended.wait(10)
    assert lane.run(lambda: "free again") == "free again"
