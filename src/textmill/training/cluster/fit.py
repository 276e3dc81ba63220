"""The one training loop, run in this process, with its arithmetic done on a cluster."""

import logging
from collections.abc import Callable

from textmill.training.checkpoints import Checkpoints
from textmill.training.cluster.machines import joined_cluster, machines, share_of_each
from textmill.training.history import OnEpoch
from textmill.training.loop import Fitted, fit
from textmill.training.network import Network
from textmill.training.pairs import Pairs
from textmill.training.settings import LoopSettings

_MOST_LOSSES = 3  # with no progress between them

log = logging.getLogger(__name__)


def fit_on_cluster(
    build: Callable[[], Network],
    train: Pairs,
    valid: Pairs,
    settings: LoopSettings,
    checkpoints: Checkpoints,
    on_epoch: OnEpoch,
    pretrained: bool = False,
) -> Fitted:
    """As `fit`. When a worker is lost, a new team goes on from the latest checkpoint."""
    with joined_cluster():
        from textmill.training.cluster.team import WorkerLost, started_team

        share_of_each(settings.workers, machines())  # refuses a cluster that is too small
        losses = furthest = 0
        while True:
            cluster, team = machines(), None
            # An update is the same batches however many share them, so fewer workers will do.
            workers = min(settings.workers, sum(machine.cpus for machine in cluster))
            if not workers:
                raise OSError("The Ray cluster has lost all its workers.")
            try:
                with started_team(build, settings, workers, cluster) as team:
                    log.info("Training on %d of %d workers.", workers, settings.workers)
                    return fit(team, train, valid, settings, checkpoints, on_epoch, pretrained)
            except WorkerLost as error:
                if team and team.last_step > furthest:
                    losses, furthest = 0, team.last_step
                losses += 1
                if losses == _MOST_LOSSES:
                    raise OSError(f"Workers were lost {losses} times in a row: {error}") from None
                log.warning("A worker was lost, so training goes back to its latest checkpoint.")
