"""The one training loop."""

import logging
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from textmill.errors import UserError
from textmill.training.batches import make_batch, plan_epoch, steps_an_epoch
from textmill.training.checkpoints import Arrays, Checkpoint, Checkpoints
from textmill.training.copying import copying_pairs
from textmill.training.history import Epoch, OnEpoch
from textmill.training.network import Batch
from textmill.training.optimizers import learning_rate
from textmill.training.pairs import Indices, Pairs
from textmill.training.progress import Progress
from textmill.training.settings import LoopSettings

SECONDS_BETWEEN_SAVES = 30.0  # within an epoch
_SAVING_SHARE = 0.03  # of the time, once the first two seconds of saving are spent
_BEST = "best/"

log = logging.getLogger(__name__)


class Learner(Protocol):
    """A network with its optimizer: a `Stepper`, or several on a cluster."""

    def update(self, batches: Sequence[Batch], rate: float, step: int) -> float:
        """Learn from the batches as if they were one. Returns their summed loss."""

    def loss(self, batches: Iterable[Batch]) -> float:
        """Summed over the target tokens, without dropout or smoothing."""

    def weights(self) -> Arrays: ...

    def state(self) -> Arrays:
        """All that one update hands on to the next."""

    def restore(self, arrays: Arrays) -> None: ...


class Fitted(NamedTuple):
    weights: Arrays  # of the epoch with the least `val_loss`
    history: list[Epoch]


def fit(
    learner: Learner,
    train: Pairs,
    valid: Pairs,
    settings: LoopSettings,
    checkpoints: Checkpoints,
    on_epoch: OnEpoch,
    pretrained: bool = False,
) -> Fitted:
    """Train, or go on from the latest checkpoint. `pretrained` weights compete as epoch 0."""
    for name, pairs in {"training": train, "validation": valid}.items():
        if not len(pairs):
            raise UserError(f"There are no {name} rows. Add data, or change the held-out shares.")
    return _Run(learner, train, valid, settings, checkpoints, on_epoch).fit(pretrained)


class _DivergedError(Exception):
    pass


@dataclass
class _Position:
    """With the variables, all that the rest of a run depends on."""

    step: int = 0  # updates done
    loss: float = 0.0  # summed over this epoch so far
    tokens: int = 0
    history: list[Epoch] = field(default_factory=list)

    @property
    def best(self) -> Epoch:
        return min(self.history, key=lambda epoch: epoch.val_loss)


class _Run:
    def __init__(
        self,
        learner: Learner,
        train: Pairs,
        valid: Pairs,
        settings: LoopSettings,
        checkpoints: Checkpoints,
        on_epoch: OnEpoch,
    ) -> None:
        self._learner, self._train, self._valid = learner, train, valid
        self._settings, self._checkpoints, self._on_epoch = settings, checkpoints, on_epoch
        self._steps_an_epoch = steps_an_epoch(train, settings)
        self._steps = settings.steps(self._steps_an_epoch)
        self._copy_steps = round(settings.copy_share * self._steps)
        self._at = _Position()
        self._best_weights: Arrays = {}
        self._started = self._saved_at = time.monotonic()
        self._seconds_saving = 0.0

    def fit(self, pretrained: bool) -> Fitted:
        self._resume()
        epochs = math.ceil(self._steps / self._steps_an_epoch)
        try:
            with Progress(self._steps, epochs, self._at.step, self._next_epoch) as progress:
                if pretrained and not self._at.history:
                    self._end_epoch(0, self._mean_loss(self._train, most_batches=4), progress)
                while self._next_epoch <= epochs and not self._out_of_patience():
                    self._train_epoch(self._next_epoch, progress)
        except _DivergedError:
            self._report_divergence()
        best = self._at.best
        if best.epoch == 0:
            log.warning("Training never lowered val_loss, so the starting weights are kept.")
        log.info("The best val_loss is %.3f, at epoch %d.", best.val_loss, best.epoch)
        return Fitted(self._best_weights, self._at.history)

    @property
    def _next_epoch(self) -> int:
        return self._at.history[-1].epoch + 1 if self._at.history else 1

    def _out_of_patience(self) -> bool:
        patience, at = self._settings.patience, self._at
        if not patience or not at.history or at.step <= self._copy_steps:
            return False
        return at.history[-1].epoch - at.best.epoch >= patience

    def _train_epoch(self, epoch: int, progress: Progress) -> None:
        settings, at = self._settings, self._at
        plan = plan_epoch(self._train, settings, epoch)
        while at.step < min(self._steps, epoch * self._steps_an_epoch):
            first = at.step % self._steps_an_epoch * settings.accumulate
            batches = [
                self._batch(rows, (settings.seed, at.step * settings.accumulate + n))
                for n, rows in enumerate(plan[first : first + settings.accumulate])
            ]
            at.step += 1
            rate = learning_rate(settings, at.step, self._steps)
            at.loss += self._learner.update(batches, rate, at.step)
            at.tokens += sum(len(batch.labels) for batch in batches)
            if not math.isfinite(at.loss):
                raise _DivergedError
            if time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES:
                self._save()
            progress.advance(1, at.loss / at.tokens)
        self._end_epoch(epoch, at.loss / at.tokens, progress)

    def _batch(self, rows: Indices, seed: tuple[int, int]) -> Batch:
        if self._at.step >= self._copy_steps:
            return make_batch(self._train, rows, seed)
        copying = copying_pairs(self._train, rows, self._at.step / self._copy_steps, seed)
        return make_batch(copying, np.arange(len(rows)), seed)

    def _end_epoch(self, number: int, loss: float, progress: Progress) -> None:
        at, epoch = self._at, Epoch(number, loss, self._mean_loss(self._valid))
        if not math.isfinite(epoch.val_loss):
            raise _DivergedError
        at.history.append(epoch)
        at.loss, at.tokens = 0.0, 0
        if at.best is epoch:
            self._best_weights = self._learner.weights()
            if number:
                self._checkpoints.save_improved(epoch, self._best_weights)
        self._save()
        progress.end_epoch(epoch)
        self._on_epoch(epoch)

    def _mean_loss(self, pairs: Pairs, most_batches: int | None = None) -> float:
        plan = plan_epoch(pairs, self._settings, epoch=0)[:most_batches]
        tokens = sum(int((pairs.target.lengths[rows] - 1).sum()) for rows in plan)
        return self._learner.loss(make_batch(pairs, rows) for rows in plan) / tokens

    def _report_divergence(self) -> None:
        problem = (
            f"The loss stopped being a number in epoch {self._next_epoch}. Lower "
            f"train.learning_rate from {self._settings.learning_rate:g}, or set train.clip_norm."
        )
        if self._next_epoch == 1:
            raise UserError(problem) from None
        log.warning("%s The best weights so far are kept.", problem)

    def _save(self) -> None:
        start = time.monotonic()
        if not self._at.step or self._seconds_saving > 2 + _SAVING_SHARE * (start - self._started):
            return
        # The best weights go along: their own file may be gone by the time this one is resumed.
        best = {_BEST + name: array for name, array in self._best_weights.items()}
        arrays = self._learner.state() | best
        self._checkpoints.save_latest(Checkpoint(arrays, asdict(self._at)))
        self._saved_at = time.monotonic()
        self._seconds_saving += self._saved_at - start

    def _resume(self) -> None:
        if not (checkpoint := self._checkpoints.latest()):
            return
        self._learner.restore(checkpoint.arrays)
        self._best_weights = {
            name.removeprefix(_BEST): array
            for name, array in checkpoint.arrays.items()
            if name.startswith(_BEST)
        }
        history = [Epoch(**epoch) for epoch in checkpoint.facts["history"]]
        self._at = _Position(**{**checkpoint.facts, "history": history})
        log.info("Resuming after update %d of %d.", self._at.step, self._steps)
