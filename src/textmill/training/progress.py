"""How far training has come: a bar in a terminal, a plain line an epoch anywhere else."""

import sys
import time
from typing import Self

from tqdm import tqdm

from textmill.training.history import Epoch

_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left{postfix}"
_LONGEST_SILENCE = 60.0  # seconds without a line, where there is no bar


class Progress:
    """`total` and `done` count any unit of work, over all epochs."""

    def __init__(self, total: int, epochs: int, done: int = 0, epoch: int = 1) -> None:
        self._total, self._epochs, self._epoch = total, epochs, epoch
        self._done = self._done_at_start = done
        self._started = self._last_line = time.monotonic()
        self._val_loss = ""
        self._bar = tqdm(
            desc=self._title(),
            total=total,
            initial=done,
            bar_format=_BAR,
            dynamic_ncols=True,
            smoothing=0.02,
            disable=None,  # unless standard error is a terminal
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._bar.close()

    def advance(self, work: int, loss: float) -> None:
        self._done += work
        if not self._bar.disable:
            self._bar.set_description_str(self._title(), refresh=False)
            self._bar.set_postfix_str(f"loss {loss:.3f}{self._val_loss}", refresh=False)
            self._bar.update(work)
        elif time.monotonic() - self._last_line > _LONGEST_SILENCE:
            self._write_line(f"loss {loss:.3f} so far")

    def end_epoch(self, epoch: Epoch) -> None:
        self._epoch = epoch.epoch
        self._val_loss = f", val_loss {epoch.val_loss:.3f}"
        figures = f"loss {epoch.loss:.3f}{self._val_loss}"
        if self._bar.disable:
            self._write_line(figures)
        else:
            self._bar.set_postfix_str(figures)
        self._epoch += 1

    def _title(self) -> str:
        return f"Epoch {self._epoch}/{self._epochs}"

    def _write_line(self, figures: str) -> None:
        self._last_line = time.monotonic()
        line = f"{self._title()}: {figures}"
        if self._done_at_start < self._done < self._total:
            pace = (self._last_line - self._started) / (self._done - self._done_at_start)
            line += f", {tqdm.format_interval(pace * (self._total - self._done))} left"
        print(line, file=sys.stderr, flush=True)
