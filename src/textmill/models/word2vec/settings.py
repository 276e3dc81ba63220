"""The parameters of word2vec."""

from typing import Literal

from pydantic import Field

from textmill.settings import ResourceFile, Settings


class VocabularySettings(Settings):
    vocabulary: int = Field(500_000, ge=2, description="Keep at most this many words")
    min_count: int = Field(5, ge=1, description="Leave out words seen fewer times")
    segmented: bool | None = Field(
        None, description="Whether Chinese, Thai and the like are spaced into words; null decides"
    )
    stop_words: ResourceFile | None = Field(None, description="A file of words to leave out")


class TrainSettings(Settings):
    architecture: Literal["skipgram", "cbow"] = Field("skipgram", description="skipgram or cbow")
    dimensions: int = Field(100, ge=2, le=1024, description="Numbers in a word's vector")
    window: int = Field(5, ge=1, le=100, description="Farthest neighbour on each side")
    negatives: int = Field(5, ge=1, le=100, description="Wrong words for each right one")
    epochs: int = Field(5, ge=1, le=10_000, description="Passes over the text")
    learning_rate: float = Field(0.05, gt=0, le=1, description="At the start; it falls to zero")
    subsample: float = Field(
        1e-3, ge=0, le=1, description="Thin out words above this share of the text; 0 keeps all"
    )
    threads: int = Field(2, ge=1, le=64, description="Each trains its own copy of the vectors")
    seed: int = Field(1, ge=0, description="The same seed and threads give the same vectors")


class NeighbourSettings(Settings):
    neighbours: int = Field(7, ge=1, description="Nearest words to give for a word")
