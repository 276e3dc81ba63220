"""What a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from textmill.evaluation.judge import Prediction
from textmill.evaluation.verdict import Verdict
from textmill.training.history import Epoch

REJECTED_SHOWN = 20


@dataclass(frozen=True)
class Contest:
    """A test row that both the run's model and the champion wrote an output for."""

    source: str
    references: Sequence[str]
    output: str
    score: float
    champion_output: str
    champion_score: float

    @property
    def gain(self) -> float:
        return self.score - self.champion_score


@dataclass(frozen=True)
class DataChecks:
    """The files that `validate` and `clean` wrote, as they were read."""

    validation: Mapping[str, Any]
    expectations: Sequence[Mapping[str, Any]]
    splits: Mapping[str, Any]
    rejected: Sequence[Mapping[str, str]]  # the first rows of rejected.csv
    findings: Sequence[str] = ()  # how the data differs from the champion's


@dataclass(frozen=True)
class Champion:
    """The run that the gate set this one against."""

    run: str
    parameters: Mapping[str, str]
    training_rows: int


@dataclass(frozen=True)
class Report:
    project: str
    run: str
    parameters: Mapping[str, str]
    metric: str
    metrics: Mapping[str, Any]  # as in metrics.json
    history: Sequence[Epoch]
    data: DataChecks
    predictions: Sequence[Prediction]
    verdict: Verdict | None = None  # None before the gate
    contests: Sequence[Contest] = ()
    champion: Champion | None = None
    word_map: bytes | None = None  # SVG


def differing_parameters(
    first: Mapping[str, str], second: Mapping[str, str]
) -> dict[str, tuple[str | None, str | None]]:
    """None stands where a model has no such parameter."""
    pairs = {key: (first.get(key), second.get(key)) for key in sorted({*first, *second})}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}
