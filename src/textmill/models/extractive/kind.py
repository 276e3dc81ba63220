"""The extractive methods as kinds of model."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from textmill.files import read_json, write_json
from textmill.models.extractive.settings import (
    LengthSettings,
    NoTraining,
    RankerSettings,
    ReadingSettings,
)
from textmill.models.kind import Kind, Predictor, Score, TokenizeJob, Trained, TrainJob, TrainT
from textmill.text.stopwords import read_stop_words

if TYPE_CHECKING:
    from textmill.data.splits import Splits
    from textmill.models.extractive.methods import Method
    from textmill.models.extractive.selection import Extractor, Length
    from textmill.models.folder import ModelFolder

_READING = "reading.json"


@dataclass(frozen=True)
class _Summarizer:
    extractor: Extractor
    length: Length

    def predict(self, texts: list[str]) -> list[str]:
        return [self.extractor.rank(text).summary(self.length) for text in texts]


class _Extractive(Kind[ReadingSettings, TrainT, LengthSettings]):
    tokenize_settings = ReadingSettings
    decode_settings = LengthSettings

    @abstractmethod
    def method(self, folder: ModelFolder) -> Method: ...

    def tokenize(self, job: TokenizeJob[ReadingSettings]) -> dict[str, float]:
        file = job.settings.stop_words
        listed = None if file is None else sorted(read_stop_words(job.resources / file))
        reading = {"language": job.settings.language, "stop_words": listed}
        write_json(job.tokenizer / _READING, reading)
        return {}

    def settle_decoding(
        self, folder: ModelFolder, settings: LengthSettings, splits: Splits, score: Score
    ) -> LengthSettings:
        from textmill.models.extractive.length import best_length

        if settings.sentences or settings.words:
            return settings
        length = best_length(_extractor(self.method(folder), folder.tokenizer), splits, score)
        return LengthSettings(sentences=length.sentences, words=length.words)

    def load(self, folder: ModelFolder, settings: LengthSettings) -> Predictor:
        from textmill.models.extractive.selection import length_or_usual

        length = length_or_usual(folder.manifest.kind, settings.sentences, settings.words)
        return _Summarizer(_extractor(self.method(folder), folder.tokenizer), length)


class _Untrained(_Extractive[NoTraining]):
    train_settings = NoTraining

    def train(self, job: TrainJob[ReadingSettings, NoTraining]) -> Trained:
        return Trained()

    def method(self, folder: ModelFolder) -> Method:
        from textmill.models.extractive.methods import METHODS

        return METHODS[folder.manifest.kind]


class _Ranker(_Extractive[RankerSettings]):
    train_settings = RankerSettings

    def train(self, job: TrainJob[ReadingSettings, RankerSettings]) -> Trained:
        from textmill.models.extractive.fitting import fit_ranker
        from textmill.models.extractive.methods import lead

        return fit_ranker(_extractor(lead, job.tokenizer), job.splits, job.settings)

    def method(self, folder: ModelFolder) -> Method:
        from textmill.models.extractive.ranker import Ranker

        return Ranker.restored(folder.weights(), folder.manifest.architecture)


def _extractor(method: Method, tokenizer: Path) -> Extractor:
    from textmill.models.extractive.selection import Extractor

    reading = read_json(tokenizer / _READING)
    listed = reading["stop_words"]
    return Extractor(method, reading["language"], None if listed is None else frozenset(listed))


# The manifest names the method, so one object serves all that need no training.
FREQUENCY = TFIDF = TEXTRANK = LEAD = _Untrained()
RANKER = _Ranker()
