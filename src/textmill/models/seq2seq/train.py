"""From a training job to trained weights."""

from collections.abc import Callable
from typing import Any

from textmill.models.kind import Trained, TrainJob
from textmill.models.seq2seq.encoding import read_pairs
from textmill.models.seq2seq.sources import describe_sources
from textmill.training.backend import keras
from textmill.training.loop import fit
from textmill.training.network import Network


def train_network(
    job: TrainJob[Any, Any],
    build: Callable[[], Network],
    architecture: dict[str, Any],
    pretrained: bool = False,
) -> Trained:
    """`job.settings` are `LoopSettings`. The architecture gains what `TextPredictor` reads."""
    keras.utils.set_random_seed(job.settings.seed)
    train, valid = read_pairs(job.ids, "train"), read_pairs(job.ids, "valid")
    fitted = fit(build(), train, valid, job.settings, job.checkpoints, job.on_epoch, pretrained)
    return Trained(fitted.weights, architecture | describe_sources(job.splits), fitted.history)
