"""The parameters of the training loop.

A kind changes a default by naming the type again, which keeps the bounds and the description:
`epochs: Epochs = 70`.
"""

import math
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from textmill.settings import Settings

_CONTINUED_RATE = 0.12  # of the usual rate; a higher one first undoes what was learned

Epochs = Annotated[int, Field(ge=1, le=9999, description="Most passes over the training rows")]
MaxSteps = Annotated[int | None, Field(ge=1, description="Most updates; null for no limit")]
Patience = Annotated[
    int | None, Field(ge=1, description="Stop after this many epochs without a better val_loss")
]
BatchTokens = Annotated[
    int | None, Field(ge=1, description="Most tokens in a batch, counted on its longer side")
]
BatchRows = Annotated[int | None, Field(ge=1, description="Most rows in a batch")]
Bucketed = Annotated[bool, Field(description="Put rows of like length in one batch")]
Accumulate = Annotated[int, Field(ge=1, description="Batches that make one update")]
OptimizerName = Annotated[
    Literal["muon", "adam", "adamw", "rmsprop"], Field(description="muon, adam, adamw or rmsprop")
]
LearningRate = Annotated[float, Field(gt=0, le=10, description="Learning rate at its peak")]
WarmupSteps = Annotated[int, Field(ge=0, description="Updates over which the rate rises")]
DecayShare = Annotated[
    float, Field(ge=0, le=1, description="Last share of training, in which the rate falls to 0")
]
WeightDecay = Annotated[
    float, Field(ge=0, le=1, description="Decay of matrices, under muon and adamw")
]
ClipNorm = Annotated[float | None, Field(gt=0, description="Largest norm of the gradient")]
LabelSmoothing = Annotated[
    float, Field(ge=0, lt=1, description="Share of each label spread over all tokens")
]
Seed = Annotated[int, Field(ge=0, lt=2**31, description="Seed of weights, batches and dropout")]


class LoopSettings(Settings):
    SHAPE: ClassVar[tuple[str, ...]] = ()  # the keys that decide what the weights mean

    epochs: Epochs = 10
    max_steps: MaxSteps = None
    patience: Patience = None
    batch_tokens: BatchTokens = 2000
    batch_rows: BatchRows = None
    bucketed: Bucketed = True
    accumulate: Accumulate = 1
    optimizer: OptimizerName = "muon"
    learning_rate: LearningRate = 6e-3
    warmup_steps: WarmupSteps = 100
    decay_share: DecayShare = 0.6
    weight_decay: WeightDecay = 0.0
    clip_norm: ClipNorm = None
    label_smoothing: LabelSmoothing = 0.0
    copy_share: float = Field(
        0.0, ge=0, le=0.9, description="First share of training, spent on the sources alone"
    )
    seed: Seed = 1
    shards: int = Field(1, ge=1, le=64, description="Parts of a batch, each on a core of its own")
    workers: int = Field(1, ge=1, description="Workers on a Ray cluster that share each update")
    start_from: Literal["champion"] | None = Field(
        None, description="champion goes on from its weights and tokenizer; null starts afresh"
    )
    continued_share: float = Field(
        0.12, gt=0, le=1, description="Share of the updates that is made when going on from a model"
    )

    @model_validator(mode="after")
    def _batches_are_possible(self) -> Self:
        if self.batch_tokens is None and self.batch_rows is None:
            raise ValueError("set batch_tokens or batch_rows")
        if self.accumulate % self.workers:
            raise ValueError(
                "accumulate must be a multiple of workers, so each has as many batches"
            )
        return self

    def steps(self, steps_an_epoch: int) -> int:
        """The updates of a training that does not stop early."""
        every_epoch = self.epochs * steps_an_epoch
        return min(every_epoch, self.max_steps or every_epoch)

    def continued(self, steps_an_epoch: int) -> Self:
        """For weights that are trained already: a short and gentle run."""
        changes = {
            "copy_share": 0.0,
            "decay_share": 1.0,
            "max_steps": math.ceil(self.steps(steps_an_epoch) * self.continued_share),
            "warmup_steps": round(self.warmup_steps * self.continued_share),
            "learning_rate": self.learning_rate * _CONTINUED_RATE,
        }
        return self.model_copy(update=changes)
