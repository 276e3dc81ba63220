"""What training reports as it goes."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path


@dataclass(frozen=True)
class Epoch:
    epoch: int  # from 1; 0 is a pretrained model before any step
    loss: float
    val_loss: float


OnEpoch = Callable[[Epoch], None]


def write_history(path: Path, history: Iterable[Epoch]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(field.name for field in fields(Epoch))
        writer.writerows(map(astuple, history))


def read_history(path: Path) -> list[Epoch]:
    with path.open(newline="") as file:
        rows = csv.DictReader(file)
        return [Epoch(int(r["epoch"]), float(r["loss"]), float(r["val_loss"])) for r in rows]
