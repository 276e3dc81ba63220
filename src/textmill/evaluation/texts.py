"""What judging translations and judging summaries have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from textmill.evaluation.judge import EvaluateJob, Evaluation, Judge, Prediction, ScoredRows
from textmill.evaluation.settings import SummarySettings, TranslationSettings

if TYPE_CHECKING:
    from textmill.data.splits import Example, Split, Splits
    from textmill.evaluation.judge import Counts
    from textmill.evaluation.metric import Metric, References
    from textmill.models.model import Model

SettingsT = TypeVar("SettingsT", TranslationSettings, SummarySettings)


class TextJudge(Judge[SettingsT]):
    @abstractmethod
    def metrics(self, references: References) -> dict[str, Metric]:
        """The references may decide how texts are counted, but not how counts are reduced."""

    @abstractmethod
    def baselines(self, sources: list[str], splits: Splits) -> dict[str, list[str]]:
        """What each trivial method writes for the sources."""

    @property
    def metric(self) -> str:
        return self.settings.metric

    def predict(self, model: Model, splits: Splits, split: Split) -> list[Prediction]:
        examples = splits.examples(split)
        outputs = model.predict_clean([example.source for example in examples])
        rows = zip(examples, outputs, strict=True)
        return [Prediction(example.source, example.references, output) for example, output in rows]

    def evaluate(self, job: EvaluateJob) -> Evaluation:
        references = [row.references for row in job.predictions]
        metrics = self.metrics(references)
        systems = {
            "model": [row.output for row in job.predictions],
            **self.baselines([row.source for row in job.predictions], job.splits),
        }
        scores: dict[str, dict[str, float]] = {}
        main_counts = {}
        for system, outputs in systems.items():
            counts = {name: metric.count(outputs, references) for name, metric in metrics.items()}
            main_counts[system] = counts[self.metric]
            scores[system] = {name: metrics[name].reduce(c.sum(0)) for name, c in counts.items()}
            scores[system]["distinct"] = 100 * len(set(outputs)) / len(outputs)
        signatures = {name: metric.signature(references) for name, metric in metrics.items()}
        return Evaluation(scores.pop("model"), scores, signatures, main_counts)

    def score_rows(self, model: Model, examples: Sequence[Example]) -> ScoredRows:
        outputs = model.predict_clean([example.source for example in examples])
        return ScoredRows(self.count_outputs(outputs, examples), outputs)

    def count_outputs(self, outputs: Sequence[str], examples: Sequence[Example]) -> Counts:
        references = [example.references for example in examples]
        return self.metrics(references)[self.metric].count(outputs, references)

    def reduce(self, totals: Counts) -> float:
        return self._reducer.reduce(totals)

    @cached_property
    def _reducer(self) -> Metric:
        return self.metrics([])[self.metric]
