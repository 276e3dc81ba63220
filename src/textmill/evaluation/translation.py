"""How translators are scored."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textmill.evaluation.settings import TranslationSettings
from textmill.evaluation.texts import TextJudge

if TYPE_CHECKING:
    from textmill.data.splits import Splits
    from textmill.evaluation.metric import Metric, References


class TranslationJudge(TextJudge[TranslationSettings]):
    settings_type = TranslationSettings

    def metrics(self, references: References) -> dict[str, Metric]:
        from textmill.evaluation.bleu import Bleu, Chrf, PlainBleu, tokenizer_for
        from textmill.evaluation.metric import ExactMatch

        chosen = self.settings.bleu_tokenizer
        tokenizer = tokenizer_for(references) if chosen == "auto" else chosen
        return {
            "bleu": Bleu(tokenizer),
            "chrf": Chrf(),
            "bleu_plain": PlainBleu(tokenizer),
            "exact_match": ExactMatch(),
        }

    def baselines(self, sources: list[str], splits: Splits) -> dict[str, list[str]]:
        from textmill.evaluation.neighbours import nearest_targets

        return {"copy": sources, "nearest_neighbour": nearest_targets(sources, splits)}
