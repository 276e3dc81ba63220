"""`textmill serve` beside `mlflow models serve`: 32 clients, one sentence in each request.

    python benchmarks/serving.py [FOLDER] [--requests N]

The project in FOLDER is made if it is missing, so that a second measurement trains nothing.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import aiohttp
from harness import TEXTMILL, measure
from projects import tatoeba

from textmill.evaluation.judge import read_predictions
from textmill.processes import descendants, free_port, kill, wait_for_server
from textmill.project.layout import Project
from textmill.tracking.registry import Registry
from textmill.tracking.store import open_store

CLIENTS = 32
WARM_UP = 500  # requests, during which a second worker finishes starting


@dataclass(frozen=True)
class Reply:
    text: str
    seconds: float
    body: dict[str, Any] | None  # None if the request failed


def make_project(folder: Path) -> None:
    """Two runs of one Transformer, which differ too little in decoding to differ in speed."""
    measure(TEXTMILL, "init", folder, *tatoeba(), "--set=train.epochs=6")
    measure(TEXTMILL, "retrain", cwd=folder)
    measure(TEXTMILL, "retrain", "--set=decode.length_penalty=0.99", cwd=folder)


@contextmanager
def server(*command: str, health: str, store_uri: str = "") -> Iterator[str]:
    port = free_port()
    path = f"{TEXTMILL.parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "MLFLOW_TRACKING_URI": store_uri}
    log_file = Path(".textmill/benchmark.log").resolve()
    with log_file.open("wb") as log:
        process = subprocess.Popen([*command, f"--port={port}"], env=env, stdout=log, stderr=log)
    try:
        wait_for_server(process, f"http://127.0.0.1:{port}{health}", log_file)
        yield f"http://127.0.0.1:{port}"
    finally:
        kill(descendants())
        process.wait()


async def ask(
    url: str, key: str, texts: list[str], midway: Callable[[], object] | None = None
) -> list[Reply]:
    replies: list[Reply] = []
    waiting = enumerate(texts)

    async def client(session: aiohttp.ClientSession) -> None:
        for number, text in waiting:
            if midway and number == len(texts) // 2:
                await asyncio.to_thread(midway)
            start = time.perf_counter()
            try:
                async with session.post(url, json={key: [text]}) as response:
                    body = await response.json()
            except (aiohttp.ClientError, TimeoutError):
                body = None
            replies.append(Reply(text, time.perf_counter() - start, body))

    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await asyncio.gather(*(client(session) for _ in range(CLIENTS)))
    return replies


def server_seconds() -> float:
    return sum(sum(process.cpu_times()[:2]) for process in descendants())


def load(
    name: str, url: str, key: str, texts: list[str], midway: Callable[[], object] | None = None
) -> tuple[float, list[Reply]]:
    asyncio.run(ask(url, key, texts[:WARM_UP]))
    start, used = time.perf_counter(), server_seconds()
    replies = asyncio.run(ask(url, key, texts, midway))
    rate = len(texts) / (time.perf_counter() - start)
    cost = 1000 * (server_seconds() - used) / len(texts)
    cuts = statistics.quantiles([1000 * reply.seconds for reply in replies], n=100)
    failed = sum(reply.body is None for reply in replies)
    print(
        f"{name}: {rate:.0f} requests/s, {cost:.2f} ms of processor each, "
        f"median {cuts[49]:.0f} ms, 99th percentile {cuts[98]:.0f} ms, "
        f"{failed} of {len(texts)} failed",
        flush=True,
    )
    return rate, [reply for reply in replies if reply.body]


def race(registry: Registry, requests: int) -> None:
    def promote(run: str) -> int:
        return registry.promote(registry.store.find_run(run), "promoted by hand", "").version

    outputs = registry.store.project.artifacts("main").outputs
    texts = list(islice(cycle(row.source for row in read_predictions(outputs)), requests))
    first = promote("main-1")
    uri, peers = f"models:/{registry.name}@champion", {}
    for workers in ("1", "2"):
        command = ["mlflow", "models", "serve", "-m", uri, "--env-manager=local", "-w", workers]
        with server(*command, health="/ping", store_uri=registry.store.uri) as address:
            name = f"mlflow models serve -w {workers}"
            peers[name], replies = load(name, f"{address}/invocations", "inputs", texts)
    theirs = {reply.text: reply.body["predictions"] for reply in replies}

    with server("textmill", "serve", "main", health="/health") as address:
        url = f"{address}/predict"
        rate, replies = load("textmill serve", url, "texts", texts, lambda: promote("main-2"))
    before = [reply for reply in replies if reply.body["version"] == first]
    differing = sum(reply.body["outputs"] != theirs.get(reply.text) for reply in before)
    print(f"{len(before)} answers from the old champion, {differing} of them unlike MLflow's;")
    print(f"{len(replies) - len(before)} from the new one.")
    for name, peer_rate in peers.items():
        print(f"{rate / peer_rate:.1f}x {name}")
    if len(replies) < requests or not 0 < len(before) < requests:
        sys.exit("A request failed, or the load ended before the new champion took over.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--requests", type=int, default=20_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch) / "serving").resolve()
        if not folder.exists():
            make_project(folder)
        os.chdir(folder)
        with open_store(Project(folder)) as store:
            race(Registry(store, "main"), arguments.requests)


if __name__ == "__main__":
    main()
