"""Where things go in the report's charts. The template draws them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from textmill.training.history import Epoch


@dataclass(frozen=True)
class Axis:
    """Maps values to the pixels from `start` to `end`."""

    ticks: list[float]
    start: float
    end: float

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


@dataclass(frozen=True)
class LossChart:
    x: Axis
    y: Axis
    lines: dict[str, list[tuple[int, float]]]  # epochs with their losses, by the loss's name
    lowest: tuple[int, float] | None  # of val_loss


def axis(values: Iterable[float], start: float, end: float, least_step: float = 1e-6) -> Axis:
    """An axis with a few round ticks that span the values."""
    low, *_, high = sorted(2 * list(values))
    rough = max((high - low or abs(high)) / 6, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return Axis([round(number * step, 9) for number in range(first, last + 1)], start, end)


def loss_chart(history: Sequence[Epoch], across: range, up: range) -> LossChart | None:
    """None for a model that has no loss. A pretrained one has no training loss at epoch 0."""
    lines = {
        name: [(e.epoch, getattr(e, name)) for e in history if math.isfinite(getattr(e, name))]
        for name in ("loss", "val_loss")
    }
    points = [*lines["loss"], *lines["val_loss"]]
    if not points:
        return None
    return LossChart(
        x=axis((epoch for epoch, _ in points), across.start, across.stop, least_step=1),
        y=axis((loss for _, loss in points), up.start, up.stop),
        lines=lines,
        lowest=min(lines["val_loss"], key=lambda point: point[1], default=None),
    )
