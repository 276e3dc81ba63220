"""Several replicas, which the training loop takes for one stepper."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import ray
from ray.exceptions import (
    ActorUnschedulableError,
    ObjectLostError,
    OutOfMemoryError,
    RayActorError,
    RayTaskError,
)
from ray.util.placement_group import placement_group, remove_placement_group
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from textmill.training.checkpoints import Arrays
from textmill.training.cluster.machines import Machine, machines, share_of_each
from textmill.training.cluster.replica import Replica
from textmill.training.network import Batch, Network
from textmill.training.settings import LoopSettings

_BATCHES_A_CALL = 32  # for each worker, of the validation rows

log = logging.getLogger(__name__)


class WorkerLost(ConnectionError):
    pass


class Team:
    def __init__(self, replicas: list[Any]) -> None:
        self.replicas = replicas
        self.last_step = 0

    def update(self, batches: Sequence[Batch], rate: float, step: int) -> float:
        tokens = sum(len(batch.labels) for batch in batches)
        calls = [r.update.remote(own, rate, step, tokens) for r, own in self._dealt(batches)]
        loss = float(sum(_results(calls)))
        self.last_step = step
        return loss

    def loss(self, batches: Iterable[Batch]) -> float:
        total, rest = 0.0, iter(batches)
        while some := list(islice(rest, _BATCHES_A_CALL * len(self.replicas))):
            total += sum(_results([r.loss.remote(own) for r, own in self._dealt(some)]))
        return total

    def weights(self) -> Arrays:
        return _copied(*_results([self.replicas[0].weights.remote()]))

    def state(self) -> Arrays:
        """Unlike processors round an update differently, so replicas that parted are rejoined."""
        checksums = [replica.checksum.remote() for replica in self.replicas]
        state, first, *others = _results([self.replicas[0].state.remote(), *checksums])
        if any(checksum != first for checksum in others):
            self.restore(state)
        return dict(state)

    def restore(self, arrays: Arrays) -> None:
        sent_once = ray.put(arrays)
        _results([replica.restore.remote(sent_once) for replica in self.replicas])

    def _dealt(self, batches: Sequence[Batch]) -> list[tuple[Any, Sequence[Batch]]]:
        count = len(self.replicas)
        return [(replica, batches[rank::count]) for rank, replica in enumerate(self.replicas)]


@contextmanager
def started_team(
    build: Callable[[], Network], settings: LoopSettings, workers: int, cluster: list[Machine]
) -> Iterator[Team]:
    share = share_of_each(workers, cluster)
    # All at once or not at all: two trainings that each held half a cluster would wait for ever.
    places = placement_group([{"CPU": share.cpus, "GPU": share.gpus}] * workers)
    try:
        _wait_for(places, cluster)
        actor = ray.remote(Replica).options(
            num_cpus=share.cpus,
            num_gpus=share.gpus,
            scheduling_strategy=PlacementGroupSchedulingStrategy(places),
        )
        replicas: list[Any] = [actor.remote(share.cpus) for _ in range(workers)]
        addresses = _results([replica.address.remote() for replica in replicas])
        _results([replica.join.remote(addresses, rank) for rank, replica in enumerate(replicas)])
        _results([replica.build.remote(build, settings) for replica in replicas])
        yield Team(replicas)
    finally:
        remove_placement_group(places)  # and with it the workers


def _wait_for(places: Any, cluster: list[Machine]) -> None:
    has_said_so = False
    while not places.wait(timeout_seconds=5):
        if machines() != cluster:
            raise WorkerLost("The cluster's machines changed.")
        if not has_said_so:
            log.info("Waiting for other work on the Ray cluster to end.")
            has_said_so = True


def _results(calls: list[Any]) -> list[Any]:
    try:
        return list(ray.get(calls))
    except RayTaskError as error:
        if isinstance(error.cause, ConnectionError):
            raise WorkerLost(str(error.cause)) from None
        raise error.cause from error
    except (RayActorError, ActorUnschedulableError, ObjectLostError, OutOfMemoryError) as error:
        raise WorkerLost(str(error)) from None


def _copied(arrays: Arrays) -> Arrays:
    """Out of Ray's shared memory, which goes when this process leaves the cluster."""
    return {name: array.copy() for name, array in arrays.items()}
