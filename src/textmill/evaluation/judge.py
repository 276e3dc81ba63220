"""How a task's models are scored. The stages and the gate know nothing else about a task."""

from __future__ import annotations

import json
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from textmill.settings import Settings, Task

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from textmill.data.splits import Example, Split, Splits
    from textmill.models.model import Model

    # (examples, counts). A score follows from the columns' sums, so resampling rows is cheap.
    Counts = NDArray[np.float64]

SettingsT = TypeVar("SettingsT", bound=Settings)


@dataclass(frozen=True)
class Prediction:
    """A line of `outputs.jsonl`."""

    source: str
    references: tuple[str, ...]
    output: str


@dataclass(frozen=True)
class EvaluateJob:
    model: Path
    splits: Splits
    split: Split  # the rows to score on
    predictions: Sequence[Prediction]  # as `Judge.predict` gave them
    resources: Path  # the folder of files that parameters name
    attachments: Path  # an empty folder for pictures and the like, which the record keeps


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, float]
    baselines: dict[str, dict[str, float]]
    signatures: dict[str, str]
    # For the main metric, a row for each of `splits.examples(split)`: "model" and each baseline.
    counts: dict[str, Counts]


@dataclass(frozen=True)
class ScoredRows:
    counts: Counts
    outputs: list[str] | None  # None where a model is not judged by texts


class Judge(ABC, Generic[SettingsT]):
    """Its module is imported to check parameters, so heavy libraries load inside the methods."""

    settings_type: type[SettingsT]  # the `evaluate` parameters

    def __init__(self, settings: SettingsT) -> None:
        self.settings = settings

    @property
    @abstractmethod
    def metric(self) -> str:
        """The key in `Evaluation.scores` that decides between models. Higher is better."""

    @abstractmethod
    def predict(self, model: Model, splits: Splits, split: Split) -> list[Prediction]:
        """The work of the stage `decode`, which must not depend on `self.settings`."""

    @abstractmethod
    def evaluate(self, job: EvaluateJob) -> Evaluation: ...

    @abstractmethod
    def score_rows(self, model: Model, examples: Sequence[Example]) -> ScoredRows:
        """Run a model on examples, for counts that compare with those of `evaluate`."""

    @abstractmethod
    def reduce(self, totals: Counts) -> float:
        """The main metric, from counts summed over rows."""

    def count_outputs(self, outputs: Sequence[str], examples: Sequence[Example]) -> Counts:
        """The main metric's counts for ready outputs, in a task that is judged by its texts."""
        raise NotImplementedError

    def score_outputs(self, outputs: Sequence[str], examples: Sequence[Example]) -> float:
        return self.reduce(self.count_outputs(outputs, examples).sum(0)) if examples else 0.0


_JUDGES = {
    "translate": "translation:TranslationJudge",
    "summarize": "summaries:SummaryJudge",
    "embed": "vectors.judge:VectorJudge",
}


def judge_type(task: Task) -> type[Judge[Any]]:
    found: type[Judge[Any]] = pkgutil.resolve_name(f"textmill.evaluation.{_JUDGES[task]}")
    return found


def default_judge(task: Task) -> Judge[Any]:
    return judge_type(task)(judge_type(task).settings_type())


def write_predictions(path: Path, predictions: Iterable[Prediction]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(vars(row), ensure_ascii=False) + "\n" for row in predictions)


def read_predictions(path: Path) -> list[Prediction]:
    with path.open("rb") as file:
        rows = map(json.loads, file)
        return [Prediction(row["source"], tuple(row["references"]), row["output"]) for row in rows]
