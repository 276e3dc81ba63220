"""Two models' scores on the same rows, by every metric of their task."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from textmill.evaluation.significance import is_better, paired_bootstrap
from textmill.evaluation.texts import TextJudge

if TYPE_CHECKING:
    from textmill.data.splits import Example
    from textmill.evaluation.judge import Counts, Judge, ScoredRows
    from textmill.evaluation.significance import Reducer


@dataclass(frozen=True)
class Score:
    a: float
    b: float
    difference: float  # b less a, and its interval
    low: float
    high: float
    better: Literal["a", "b"] | None  # None if luck could explain the difference


def score_both(
    judge: Judge[Any], a: ScoredRows, b: ScoredRows, examples: Sequence[Example], level: float
) -> dict[str, Score]:
    """The metric that decides comes first."""
    scores = {judge.metric: _score(a.counts, b.counts, judge.reduce, level)}
    if isinstance(judge, TextJudge) and a.outputs and b.outputs:
        references = [example.references for example in examples]
        for name, metric in judge.metrics(references).items():
            if name not in scores:
                first, second = (
                    metric.count(texts, references) for texts in (a.outputs, b.outputs)
                )
                scores[name] = _score(first, second, metric.reduce, level)
    return scores


def _score(a: Counts, b: Counts, reduce: Reducer, level: float) -> Score:
    gap = paired_bootstrap(b, a, reduce, level)
    better: Literal["a", "b"] | None = None
    if is_better(b, a, reduce, level, gap.low):
        better = "b"
    elif is_better(a, b, reduce, level, -gap.high):
        better = "a"
    return Score(reduce(a.sum(0)), reduce(b.sum(0)), gap.value, gap.low, gap.high, better)
