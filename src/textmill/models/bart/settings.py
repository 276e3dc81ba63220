"""BART's parameters."""

from typing import Self

from pydantic import Field, model_validator

from textmill.models.seq2seq.settings import Beam, LengthPenalty
from textmill.models.transformer.settings import (
    DecodePrecision,
    Dropout,
    NoRepeatNgram,
    SourceTokens,
    TargetTokens,
    TrainPrecision,
)
from textmill.settings import Settings
from textmill.training import settings as loop


class BartTokenize(Settings):
    pretrained: str = Field(
        "facebook/bart-base", min_length=1, description="A Hugging Face name, or a folder's path"
    )
    fraction: float = Field(
        1.0, gt=0, le=1, description="Share of the training and validation rows to use"
    )
    source_tokens: SourceTokens = 512
    target_tokens: TargetTokens = 128


class BartTrain(loop.LoopSettings):
    epochs: loop.Epochs = 3
    patience: loop.Patience = 2
    batch_tokens: loop.BatchTokens = 2048
    accumulate: loop.Accumulate = 2
    optimizer: loop.OptimizerName = "adamw"
    learning_rate: loop.LearningRate = 5e-5
    warmup_steps: loop.WarmupSteps = 10
    decay_share: loop.DecayShare = 0.9
    weight_decay: loop.WeightDecay = 0.01
    clip_norm: loop.ClipNorm = 1.0
    dropout: Dropout = 0.1
    precision: TrainPrecision = "auto"


class Generation(Settings):
    """A model's own settings. Lengths count as in transformers: with the markers."""

    beam: Beam = 1
    length_penalty: float = 1.0
    no_repeat_ngram: NoRepeatNgram = 0
    min_length: int = Field(0, ge=0)
    max_length: int = Field(128, ge=4)
    force_begin: bool = True  # whether `<s>` follows the decoder's start marker


class BartDecode(Settings):
    beam: Beam | None = Field(None, description="Outputs searched at once; null is the model's own")
    length_penalty: LengthPenalty | None = Field(
        None, description="A beam's score is divided by its length to this power"
    )
    no_repeat_ngram: NoRepeatNgram | None = Field(
        None, description="No run of this many tokens comes twice; 0 allows any"
    )
    min_length: int | None = Field(None, ge=0, le=4096, description="Fewest tokens in an output")
    max_length: int | None = Field(None, ge=4, le=4096, description="Most tokens in an output")
    precision: DecodePrecision = "int8"

    @model_validator(mode="after")
    def _lengths_are_in_order(self) -> Self:
        if self.max_length and (self.min_length or 0) > self.max_length:
            raise ValueError(
                f"min_length ({self.min_length}) is above max_length ({self.max_length})"
            )
        return self

    def over(self, own: Generation) -> Generation:
        """A length that the user gives moves the model's other one out of its way."""
        chosen = own.model_copy(update=self.model_dump(exclude={"precision"}, exclude_none=True))
        if chosen.min_length < chosen.max_length or None not in (self.min_length, self.max_length):
            return chosen
        if self.min_length is None:
            return chosen.model_copy(update={"min_length": chosen.max_length // 2})
        return chosen.model_copy(update={"max_length": chosen.min_length * 2})
