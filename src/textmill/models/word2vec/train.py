"""The stage `train`: epochs, their losses and checkpoints."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import psutil

from textmill.errors import UserError
from textmill.models.kind import Trained, TrainJob
from textmill.models.word2vec.corpus import Corpus
from textmill.models.word2vec.learner import Learner
from textmill.models.word2vec.settings import TrainSettings, VocabularySettings
from textmill.models.word2vec.vocabulary import Vocabulary
from textmill.training.checkpoints import Checkpoint
from textmill.training.history import Epoch
from textmill.training.progress import Progress

_LOSS_PIECES = 128  # the most that a loss is measured on
_DIVERGED = 100  # times the loss of an untrained model


def train_vectors(job: TrainJob[VocabularySettings, TrainSettings]) -> Trained:
    settings = job.settings
    counts = np.array(Vocabulary.read(job.tokenizer).counts)
    _check_memory(len(counts), settings)
    train, valid = Corpus(job.ids / "train.int32"), Corpus(job.ids / "valid.int32")
    with ThreadPoolExecutor(settings.threads) as pool:
        learner = Learner(counts, settings, pool)
        history = _resume(learner, job)
        done = len(history)
        total = settings.epochs * len(train)
        with Progress(total, settings.epochs, done * len(train), done + 1) as progress:
            for number in range(done + 1, settings.epochs + 1):
                for pieces in learner.run_epoch(train, number):
                    progress.advance(pieces, learner.loss(train, 1) or 0.0)
                losses = pool.map(learner.loss, (train, valid), (_LOSS_PIECES, _LOSS_PIECES))
                epoch = _checked(number, *losses, settings=settings)
                if all(epoch.val_loss < earlier.val_loss for earlier in history):
                    job.checkpoints.save_improved(epoch, learner.weights)
                history.append(epoch)
                facts = {"history": [asdict(each) for each in history]}
                job.checkpoints.save_latest(Checkpoint(learner.weights, facts))
                progress.end_epoch(epoch)
                job.on_epoch(epoch)
    # The last epoch, not the lowest val_loss: that rises with confidence as neighbours improve.
    weights = {name: array.copy() for name, array in learner.weights.items()}
    return Trained(weights, {"words": len(counts)}, history)


def _check_memory(words: int, settings: TrainSettings) -> None:
    # A table for each thread, the merged one, and one on its way to disk.
    needed = (settings.threads + 2) * 2 * words * settings.dimensions * 4
    if needed > (present := psutil.virtual_memory().total):
        raise UserError(
            f"Training needs {needed / 2**30:.0f} GiB, and this machine has {present / 2**30:.0f}. "
            "Lower train.threads, train.dimensions or tokenize.vocabulary."
        )


def _resume(learner: Learner, job: TrainJob[VocabularySettings, TrainSettings]) -> list[Epoch]:
    checkpoint = job.checkpoints.latest()
    if checkpoint is None:
        return []
    for name, array in learner.weights.items():
        array[:] = checkpoint.arrays[name]
    return [Epoch(**epoch) for epoch in checkpoint.facts["history"]]


def _checked(
    number: int, loss: float | None, val_loss: float | None, *, settings: TrainSettings
) -> Epoch:
    if loss is None:
        raise UserError(
            "The training rows hold almost no two known words side by side, so there is nothing to "
            "learn. Give rows of running text, or lower tokenize.min_count."
        )
    untrained = (1 + settings.negatives) * math.log(2)
    if not loss < _DIVERGED * untrained:
        raise UserError(f"Training diverged in epoch {number}. Lower train.learning_rate.")
    # Where no validation row holds two known words, the model knows as little of them as at first.
    return Epoch(number, loss, untrained if val_loss is None else val_loss)
