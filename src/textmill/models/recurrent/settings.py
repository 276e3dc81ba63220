"""The parameters of the two LSTM recipes. The defaults are the recipes' own."""

from typing import Annotated, ClassVar

from pydantic import Field

from textmill.settings import ResourceFile, Settings
from textmill.training import settings as loop

_SourceTokens = Annotated[
    int | None, Field(ge=1, le=4096, description="Source words read; null follows the data")
]
_TargetTokens = Annotated[
    int | None,
    Field(ge=3, le=4096, description="Target words with both markers; null follows the data"),
]
_Contractions = Annotated[bool, Field(description="Write English contractions out")]
_FoldAccents = Annotated[bool, Field(description="Fold the source's Latin letters to ASCII")]
_StopWords = Annotated[
    bool | None, Field(description="Drop the source's stop words; null does so for summaries")
]
_Size = Annotated[int, Field(ge=1, le=4096)]
_Embedding = Annotated[_Size, Field(description="Size of a word's vector")]
_Units = Annotated[_Size, Field(description="Size of an LSTM's state")]
_Layers = Annotated[int, Field(ge=1, le=16, description="Stacked LSTMs in the encoder")]


class WordSettings(Settings):
    vocabulary: int = Field(50_000, ge=5, le=1_000_000, description="Most words on each side")
    min_count: int = Field(1, ge=1, description="A word seen fewer times is unknown")
    source_tokens: _SourceTokens = None
    target_tokens: _TargetTokens = None
    expand_contractions: _Contractions = False
    fold_accents: _FoldAccents = False
    drop_stop_words: _StopWords = False
    language: str | None = Field(None, description="Code of the stop words' language; null detects")
    stop_words: ResourceFile | None = Field(None, description="A file of source words to drop")


class LstmWords(WordSettings):
    source_tokens: _SourceTokens = 110
    target_tokens: _TargetTokens = 10
    expand_contractions: _Contractions = True
    drop_stop_words: _StopWords = None


class RepeatLstmWords(WordSettings):
    fold_accents: _FoldAccents = True


class RecurrentTraining(loop.LoopSettings):
    SHAPE: ClassVar[tuple[str, ...]] = ("embedding", "units", "layers")

    batch_tokens: loop.BatchTokens = None
    batch_rows: loop.BatchRows = 200
    learning_rate: loop.LearningRate = 1e-3
    warmup_steps: loop.WarmupSteps = 0
    decay_share: loop.DecayShare = 0.0
    embedding: _Embedding = 512
    units: _Units = 512
    layers: _Layers = 1
    dropout: float = Field(0.0, ge=0, lt=1, description="Share of each LSTM's output dropped")


class LstmTraining(RecurrentTraining):
    SHAPE = (*RecurrentTraining.SHAPE, "attention")

    epochs: loop.Epochs = 100
    patience: loop.Patience = 3
    optimizer: loop.OptimizerName = "rmsprop"
    embedding: _Embedding = 500
    units: _Units = 500
    layers: _Layers = 3
    attention: bool = Field(False, description="Let the decoder look back at each source word")


class RepeatLstmTraining(RecurrentTraining):
    epochs: loop.Epochs = 70
    patience: loop.Patience = 5
    bucketed: loop.Bucketed = False
    optimizer: loop.OptimizerName = "adam"
