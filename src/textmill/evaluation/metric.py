"""A metric is counts for each row plus a reducer, so that resampling rows is cheap."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from textmill.text.clean import one_line

if TYPE_CHECKING:
    from textmill.evaluation.judge import Counts

References = Sequence[tuple[str, ...]]  # one or more for each row


class Metric(ABC):
    @abstractmethod
    def count(self, outputs: Sequence[str], references: References) -> Counts: ...

    @abstractmethod
    def reduce(self, totals: Counts) -> float:
        """A score from 0 to 100, from counts summed over rows."""

    @abstractmethod
    def signature(self, references: References) -> str:
        """All that someone needs to know to get the same score."""


class MeanMetric(Metric):
    """The mean over rows of the score against each row's best reference."""

    @abstractmethod
    def compare(self, output: str, reference: str) -> float:
        """From 0 to 1."""

    def count(self, outputs: Sequence[str], references: References) -> Counts:
        counts = np.ones((len(outputs), 2))  # the row's score; 1, to count the rows
        counts[:, 0] = [
            max((self.compare(output, reference) for reference in choices), default=0.0)
            for output, choices in zip(outputs, references, strict=True)
        ]
        return counts

    def reduce(self, totals: Counts) -> float:
        return float(100 * totals[0] / max(totals[1], 1))


class ExactMatch(MeanMetric):
    def compare(self, output: str, reference: str) -> float:
        return one_line(output) == one_line(reference)

    def signature(self, references: References) -> str:
        return "refs:any|case:mixed"
