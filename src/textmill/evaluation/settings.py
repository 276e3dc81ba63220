"""The parameters of `evaluate` for tasks that write text, and those of the gate."""

from typing import Literal

from pydantic import Field

from textmill.settings import Settings


class TranslationSettings(Settings):
    metric: Literal["chrf", "bleu", "bleu_plain", "exact_match"] = Field(
        "chrf", description="Decides between models: chrf, bleu, bleu_plain or exact_match"
    )
    bleu_tokenizer: Literal["auto", "13a", "intl", "zh", "char", "none"] = Field(
        "auto", description="sacreBLEU's tokenizer; auto follows the references' script"
    )


class SummarySettings(Settings):
    metric: Literal["rouge1", "rouge2", "rougeL", "rougeLsum"] = Field(
        "rougeLsum", description="Decides between models: rouge1, rouge2, rougeL or rougeLsum"
    )
    stem: bool = Field(True, description="Match words by their English stems, as papers do")


class GateSettings(Settings):
    level: float = Field(
        0.05, ge=0.001, le=0.5, description="How often, at most, luck may promote an equal model"
    )
    margin: float | None = Field(
        None, gt=0, description="Also promote a model that is surely not worse by this much"
    )
