"""From a training job to trained weights."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textmill.models.folder import ModelFolder
from textmill.models.kind import Trained, TrainJob
from textmill.models.seq2seq.encoding import read_pairs
from textmill.models.seq2seq.sources import describe_sources
from textmill.training.backend import keras, use_one_thread_an_operation
from textmill.training.batches import steps_an_epoch
from textmill.training.loop import fit
from textmill.training.network import Network
from textmill.training.step import Stepper
from textmill.training.weights import assign_weights


def train_network(
    job: TrainJob[Any, Any],
    build: Callable[[], Network],
    architecture: dict[str, Any],
    pretrained: bool = False,
) -> Trained:
    """`job.settings` are `LoopSettings`. The architecture gains what `TextPredictor` reads."""
    train, valid = read_pairs(job.ids, "train"), read_pairs(job.ids, "valid")
    settings = job.settings
    if job.start:
        settings = settings.continued(steps_an_epoch(train, settings))
        build, pretrained = partial(_with_weights, build, job.start), True
    run = (train, valid, settings, job.checkpoints, job.on_epoch, pretrained)
    if settings.workers > 1:
        from textmill.training.cluster.fit import fit_on_cluster

        fitted = fit_on_cluster(build, *run)
    else:
        if settings.shards > 1:
            use_one_thread_an_operation()
        keras.utils.set_random_seed(settings.seed)
        fitted = fit(Stepper(build(), settings), *run)
    return Trained(fitted.weights, architecture | describe_sources(job.splits), fitted.history)


def _with_weights(build: Callable[[], Network], start: ModelFolder) -> Network:
    network = build()
    assign_weights(network, start.weights())
    return network
