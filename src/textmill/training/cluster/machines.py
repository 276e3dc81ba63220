"""Joining a Ray cluster that the user has started, and sharing its machines out."""

import logging
import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib.util import find_spec
from typing import NamedTuple

from textmill.environment import variables
from textmill.errors import UserError

_HOW = "Start one with `ray start`, or set RAY_ADDRESS to its head's HOST:PORT."


class Machine(NamedTuple):
    id: str
    host: str
    cpus: int
    gpus: int


class Share(NamedTuple):
    cpus: int
    gpus: int


@contextmanager
def joined_cluster() -> Iterator[None]:
    """It never starts a cluster: one listens on every interface, which is the user's to decide."""
    if not all(map(find_spec, ("ray", "prefect_ray"))):
        raise UserError("A cluster needs Ray. Install it with `pip install 'textmill[ray]'`.")
    import ray

    if ray.is_initialized():
        yield
        return
    if (address := os.environ.get("RAY_ADDRESS") or "auto") != "auto":
        _check_something_listens(address)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except ConnectionError:
        raise UserError(f"No Ray cluster answers. {_HOW}") from None
    # Ray tells of a lost worker on standard output, and prints a traceback for each of the others.
    with redirect_stdout(sys.stderr), variables(RAY_IGNORE_UNHANDLED_ERRORS="1"):
        try:
            yield
        finally:
            ray.shutdown()


def _check_something_listens(address: str) -> None:
    """Ray would go on trying for minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, ValueError, OverflowError):
        raise UserError(f"No Ray cluster answers at {address}. {_HOW}") from None


def machines() -> list[Machine]:
    """Those that are alive and take work."""
    import ray

    found = [
        Machine(
            node["NodeID"],
            node["NodeManagerHostname"],
            int(node["Resources"].get("CPU", 0)),
            int(node["Resources"].get("GPU", 0)),
        )
        for node in ray.nodes()
        if node["Alive"]
    ]
    return sorted(machine for machine in found if machine.cpus)


def share_of_each(workers: int, cluster: Sequence[Machine]) -> Share:
    """The most cores that each of so many workers can have, and a GPU if there is one for each."""
    for gpus in (1, 0):
        for cpus in range(max((machine.cpus for machine in cluster), default=0), 0, -1):
            room = (min(m.cpus // cpus, m.gpus if gpus else workers) for m in cluster)
            if sum(room) >= workers:
                return Share(cpus, gpus)
    cores = sum(machine.cpus for machine in cluster)
    raise UserError(
        f"The Ray cluster has {cores} cores, too few for {workers} workers. Ask for fewer, or add "
        "machines."
    )
