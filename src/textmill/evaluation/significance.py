"""Whether a difference between two systems on the same rows is more than luck."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from textmill.evaluation.judge import Counts

    Reducer = Callable[[Counts], float]

_SEED = 0
_DRAWS_IN_THE_TAILS = 100
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Difference:
    """The first system's score less the second's, with its interval."""

    value: float
    low: float
    high: float


def paired_bootstrap(first: Counts, second: Counts, reduce: Reducer, level: float) -> Difference:
    """Score both systems on the same resampled rows. The interval covers 1 - `level`."""
    rows = len(first)
    random = np.random.default_rng(_SEED)
    differences: list[float] = []
    for draws in _blocks(level, rows):
        picks = random.integers(rows, size=(draws, rows)) + rows * np.arange(draws)[:, None]
        times = np.bincount(picks.ravel(), minlength=picks.size).reshape(draws, rows)
        differences += _differences(times @ first, times @ second, reduce)
    tail = _widened_tail(level / 2, rows)
    low, high = np.quantile(differences, [tail, 1 - tail])
    return Difference(reduce(first.sum(0)) - reduce(second.sum(0)), float(low), float(high))


def is_better(first: Counts, second: Counts, reduce: Reducer, level: float, low: float) -> bool:
    """`low` is the least lead of the first that the bootstrap allows."""
    return low > 0 and survives_swapping(first, second, reduce, level)


def survives_swapping(first: Counts, second: Counts, reduce: Reducer, level: float) -> bool:
    """Whether swapping the systems on random rows gives such a lead at most `level` of the time.

    This test keeps its level where the bootstrap does not: when only a few rows differ.
    """
    first_total, second_total = first.sum(0), second.sum(0)
    lead = reduce(first_total) - reduce(second_total)
    gaps = (first - second)[(first != second).any(axis=1)]
    random = np.random.default_rng(_SEED)
    leads = [lead]
    for draws in _blocks(level, len(gaps)):
        moved = random.integers(2, size=(draws, len(gaps))) @ gaps
        leads += _differences(first_total - moved, second_total + moved, reduce)
    return bool(np.mean(np.array(leads) >= lead - 1e-9 * abs(lead)) <= level)


def _blocks(level: float, rows: int) -> Iterator[int]:
    draws, at_once = math.ceil(_DRAWS_IN_THE_TAILS / level), 1 + _CELLS_AT_ONCE // max(rows, 1)
    return (min(at_once, draws - done) for done in range(0, draws, at_once))


def _differences(firsts: Counts, seconds: Counts, reduce: Reducer) -> list[float]:
    return [reduce(first) - reduce(second) for first, second in zip(firsts, seconds, strict=True)]


def _widened_tail(tail: float, rows: int) -> float:
    """Percentile intervals are too narrow on few rows, by what Student's t makes up for."""
    from scipy.special import stdtrit

    freedom = max(rows - 1, 1)
    return NormalDist().cdf(math.sqrt(rows / freedom) * stdtrit(freedom, tail))
