"""The decoding parameters that all networks have. `training.settings` has those of training."""

from typing import Annotated

from pydantic import Field

from textmill.settings import Settings

Beam = Annotated[int, Field(ge=1, le=64, description="Outputs searched at once; 1 is greedy")]
LengthPenalty = Annotated[
    float, Field(ge=0, le=5, description="A beam's score is divided by its length to this power")
]
MaxTokens = Annotated[
    int | None, Field(ge=1, le=4096, description="Longest output; null follows the training data")
]


class DecodeSettings(Settings):
    beam: Beam = 1
    length_penalty: LengthPenalty = 1.0
    max_tokens: MaxTokens = None
