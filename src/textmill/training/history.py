"""What training reports as it goes."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Epoch:
    epoch: int  # from 1; 0 is a pretrained model before any step
    loss: float
    val_loss: float


OnEpoch = Callable[[Epoch], None]
