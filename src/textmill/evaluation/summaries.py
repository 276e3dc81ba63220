"""How summarizers are scored."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textmill.evaluation.settings import SummarySettings
from textmill.evaluation.texts import TextJudge

if TYPE_CHECKING:
    from textmill.data.splits import Splits
    from textmill.evaluation.metric import Metric, References


class SummaryJudge(TextJudge[SummarySettings]):
    settings_type = SummarySettings

    def metrics(self, references: References) -> dict[str, Metric]:
        from textmill.evaluation.rouge import RougeL, RougeLsum, RougeN

        stem = self.settings.stem
        return {
            "rouge1": RougeN(1, stem),
            "rouge2": RougeN(2, stem),
            "rougeL": RougeL(stem),
            "rougeLsum": RougeLsum(stem),
        }

    def baselines(self, sources: list[str], splits: Splits) -> dict[str, list[str]]:
        from textmill.models.extractive.length import best_length
        from textmill.models.extractive.methods import lead
        from textmill.models.extractive.selection import Extractor, Length

        extractor = Extractor(lead)
        length = best_length(extractor, splits, self.score_outputs)
        rankings = list(map(extractor.rank, sources))
        return {
            "first_sentence": [ranking.summary(Length(sentences=1)) for ranking in rankings],
            "lead": [ranking.summary(length) for ranking in rankings],
        }
