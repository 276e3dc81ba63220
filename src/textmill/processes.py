"""Child processes that never outlive whoever started them, even after `kill -9`.

`python -m textmill.processes PARENT MODULE ARGUMENTS...` runs another program's module that way.
"""

import os
import runpy
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import psutil

from textmill.environment import collect_garbage_seldom


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def descendants() -> list[psutil.Process]:
    """All but those in a session of their own, which end by themselves once we are gone."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(ProcessLookupError):
            if os.getsid(process.pid) == os.getsid(0):
                found.append(process)
    return found


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def end_with(pid: int) -> None:
    """End this process and its descendants as soon as the process `pid` is gone."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            owner = psutil.Process(pid)
            while is_alive(owner):
                time.sleep(0.1)
        kill(descendants())
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def child_module(
    module: str, *arguments: str, env: Mapping[str, str], output: IO[Any] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module while the block lasts. Ctrl-C does not reach it: the block ends it."""
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(os.getpid()), module, *arguments],
        env={**os.environ, **env},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )
    try:
        yield child
    finally:
        if child.poll() is None:
            process = psutil.Process(child.pid)
            family = [process, *process.children(recursive=True)]
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.wait(timeout=5)
            kill(family)
        child.wait()


def free_port(wanted: int = 0) -> int:
    """The loopback port `wanted` if nothing listens there, or else any that is free."""
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        if not wanted:
            raise
        return free_port()


def answers(url: str) -> bool:
    from urllib.request import ProxyHandler, build_opener

    # Loopback is never behind the user's proxy.
    with suppress(OSError), build_opener(ProxyHandler({})).open(url, timeout=10):
        return True
    return False


def wait_for_server(server: subprocess.Popen[bytes], health_url: str, log: Path) -> None:
    while not answers(health_url):
        if server.poll() is not None:
            raise OSError(f"The server for {health_url} did not start: see {log}.")
        time.sleep(0.05)


if __name__ == "__main__":
    collect_garbage_seldom()
    end_with(int(sys.argv[1]))
    del sys.argv[:2]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
