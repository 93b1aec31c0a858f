"""A class of 30 on one server. Every sentence is new, and each client checks that it gets its own back.

python -m benchmarks.load [REQUESTS]
"""

import asyncio
import itertools
import os
import random
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from tests.browser.client import Client
from tests.browser.harness import ROOT, serving

VISITORS, EVERY, ROUNDS = 30, 5, 6
VISITOR = {"X-Forwarded-For": "192.0.2.1"}
PARTS = (
    ["我", "他", "她", "我们", "老师", "妈妈", "汤姆", "医生", "学生们", "我朋友"],
    ["昨天", "今天", "上周", "早上", "晚上", "去年", "刚才", "星期天", "下午", "中午"],
    ["在商店", "在城里", "在学校", "在车站", "在国外", "在网上", "在机场", "在公园"],
    ["买了", "看到了", "找到了", "卖了", "丢了"],
    ["一本书。", "一只猫。", "一些花。", "一支笔。", "一辆车。"],
)
_sentences = ["".join(parts) for parts in itertools.product(*PARTS)]
random.Random(0).shuffle(_sentences)
sentence = iter(_sentences).__next__


async def timed(client, text=None):
    text, start = text or sentence(), time.perf_counter()
    assert await client.type(text) == text
    return 1000 * (time.perf_counter() - start)


async def steadily(clients):
    """Each sends once in every five seconds, at a moment of its own choosing."""
    rng, start = random.Random(1), time.perf_counter()

    async def visit(client):
        times = []
        for moment in [EVERY * (turn + rng.random()) for turn in range(ROUNDS)]:
            await asyncio.sleep(start + moment - time.perf_counter())
            times.append(await timed(client))
        return times

    return np.percentile(await asyncio.gather(*map(visit, clients)), 95)


async def at_once(clients):
    return np.percentile([await asyncio.gather(*map(timed, clients)) for _ in range(3)], 95)


async def beside(nuisance, clients):
    task = asyncio.create_task(nuisance)
    p95 = await steadily(clients)
    assert not task.done(), task.result()
    task.cancel()
    return p95


async def longest_inputs(url):
    client = await Client.arrive(url, headers=VISITOR)
    while True:
        await timed(client, "".join(sentence() for _ in range(25))[:255] + "。")


async def training(url):
    client = await Client.arrive(url, "lab", VISITOR, **{"lab-mistake": "unmasked"})
    while True:
        await client.rerun("train", trigger_value=True)
        while any(getattr(element, "id", "").endswith("-pause") for element in client.elements):
            await asyncio.sleep(0.6)
            await client.rerun()


@contextmanager
def server(script, *flags):
    """From an empty folder, so that only settings beside the script apply."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "streamlit", "run", ROOT / script, *flags, "--server.port"]
        settings = os.environ | {"PYTHONPATH": str(ROOT), "VIZ_TRANSFORMER_HOME": folder}
        with serving(command, Path(folder) / "log", cwd=folder, env=settings) as url:
            yield url


async def a_class(url):
    clients = [await Client.arrive(url, headers=VISITOR) for _ in range(VISITORS)]
    for client in clients:
        await timed(client)
    alone = []
    for _ in range(30):
        await asyncio.sleep(0.2)
        alone.append(await timed(clients[0]))
    return clients, np.median(alone)


async def main(requests=5000):
    with server(
        "benchmarks/default_app.py",
        "--server.address=127.0.0.1",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
    ) as url:
        clients, alone = await a_class(url)
        default = await at_once(clients)
        print(f"defaults: alone {alone:.0f} ms, all at once p95 {default:.0f} ms", flush=True)
    with server("app.py") as url:
        clients, alone = await a_class(url)
        ours = await at_once(clients)
        print(f"alone: {alone:.0f} ms\nall at once: p95 {ours:.0f} ms, {default / ours:.1f}× better", flush=True)
        for name, work in {
            "one every 5 s each": lambda: steadily(clients),
            "the same, while one sends the longest input without pause": lambda: beside(longest_inputs(url), clients),
            "the same, while one trains two models": lambda: beside(training(url), clients),
        }.items():
            p95 = await work()
            print(f"{name}: p95 {p95:.0f} ms, {p95 / alone:.1f}× a lone visitor", flush=True)
        [process] = psutil.Process().children()
        for done in range(VISITORS, int(requests) + VISITORS, VISITORS):
            await asyncio.gather(*map(timed, clients))
            if done % 990 == 0 or done >= int(requests):
                print(f"{done} more requests, no error: {process.memory_info().rss / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
