"""The Transformer's parameters."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from textmill.models.seq2seq.settings import Beam, DecodeSettings
from textmill.settings import Settings
from textmill.text.tokenizer import FEWEST_SUBWORDS
from textmill.training.settings import Epochs, LabelSmoothing, LoopSettings, WeightDecay

Dropout = Annotated[float, Field(ge=0, le=0.9, description="Share of each block's output dropped")]
TrainPrecision = Annotated[
    Literal["auto", "float32", "bfloat16"],
    Field(description="auto, float32 or bfloat16; auto takes the faster on this processor"),
]
DecodePrecision = Annotated[
    Literal["int8", "float32"], Field(description="int8 is faster; float32 is exact")
]
NoRepeatNgram = Annotated[
    int, Field(ge=0, le=64, description="No run of this many tokens comes twice; 0 allows any")
]
SourceTokens = Annotated[int, Field(ge=4, le=4096, description="Longer sources are cut")]
TargetTokens = Annotated[int, Field(ge=4, le=4096, description="Longer targets are cut")]


class TransformerTokenize(Settings):
    vocabulary: int = Field(
        4000, ge=FEWEST_SUBWORDS, le=100_000, description="Most subwords, for both sides"
    )
    fold_case: bool = Field(
        False, description="Learn in lower case, and give outputs their capitals by rule"
    )
    source_tokens: SourceTokens = 128
    target_tokens: TargetTokens = 128


class TransformerTrain(LoopSettings):
    SHAPE = ("width", "heads", "feed_forward", "encoder_layers", "decoder_layers")

    epochs: Epochs = 20
    weight_decay: WeightDecay = 0.1
    label_smoothing: LabelSmoothing = 0.1
    width: int = Field(128, ge=8, le=4096, description="Size of each token's vector")
    heads: int = Field(4, ge=1, le=64, description="Attention heads; they divide the width")
    feed_forward: int = Field(256, ge=8, le=16384, description="Inner size of feed-forward blocks")
    encoder_layers: int = Field(2, ge=1, le=48, description="Layers that read the source")
    decoder_layers: int = Field(2, ge=1, le=48, description="Layers that write the output")
    dropout: Dropout = 0.1
    token_dropout: float = Field(0.0, ge=0, le=0.9, description="Share of input tokens hidden")
    precision: TrainPrecision = "auto"

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(
                f"width ({self.width}) must be an even multiple of heads ({self.heads})"
            )
        return self


class TransformerDecode(DecodeSettings):
    beam: Beam = 4
    consensus: bool = Field(
        False, description="Of a beam's outputs, keep the one most like the rest, not the likeliest"
    )
    no_repeat_ngram: NoRepeatNgram = 0
    precision: DecodePrecision = "int8"
