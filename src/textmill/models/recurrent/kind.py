"""The kinds `lstm` and `repeat_lstm`."""

from __future__ import annotations

from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from textmill.models.kind import Kind, Predictor, TokenizeJob, Trained, TrainJob
from textmill.models.recurrent.settings import (
    LstmTraining,
    LstmWords,
    RecurrentTraining,
    RepeatLstmTraining,
    RepeatLstmWords,
    WordSettings,
)
from textmill.models.seq2seq.settings import DecodeSettings
from textmill.settings import Task

if TYPE_CHECKING:
    from textmill.data.profile import Profile
    from textmill.models.folder import ModelFolder
    from textmill.models.recurrent.networks import Recurrent

TrainT = TypeVar("TrainT", bound=RecurrentTraining)

_TITLE_WORDS = 6  # on average; the recipe's lengths were made for titles


class _RecurrentKind(Kind[WordSettings, TrainT, DecodeSettings]):
    decode_settings = DecodeSettings

    @abstractmethod
    def build(self, settings: TrainT, sources: int, targets: int) -> Recurrent:
        """A network for vocabularies of these sizes."""

    def tokenize(self, job: TokenizeJob[WordSettings]) -> dict[str, float]:
        from textmill.models.recurrent.tokenize import tokenize

        return tokenize(job)

    def train(self, job: TrainJob[WordSettings, TrainT]) -> Trained:
        from textmill.models.recurrent.tokenize import read_codec
        from textmill.models.seq2seq.train import train_network

        sizes = (side.tokenizer.size for side in read_codec(job.tokenizer))
        return train_network(job, partial(self.build, job.settings, *sizes), {})

    def load(self, folder: ModelFolder, settings: DecodeSettings) -> Predictor:
        from textmill.models.recurrent.generate import generate
        from textmill.models.recurrent.tokenize import read_codec
        from textmill.models.seq2seq.predictor import TextPredictor
        from textmill.training.weights import assign_weights

        codec = read_codec(folder.tokenizer)
        trained_with = self.train_settings.parse(folder.manifest.train, "train")
        network = self.build(trained_with, *(side.tokenizer.size for side in codec))
        assign_weights(network, folder.weights())
        search = partial(generate, network, settings, codec.target.room)
        return TextPredictor(folder.manifest, codec, search)


class _LstmKind(_RecurrentKind[LstmTraining]):
    tokenize_settings = LstmWords
    train_settings = LstmTraining

    def suggest(self, task: Task, profile: Profile) -> dict[str, Any]:
        if task == "translate":
            return {"tokenize.source_tokens": None, "tokenize.target_tokens": None}
        if profile.target and profile.target.mean_words > _TITLE_WORDS:
            return {"tokenize.target_tokens": None}
        return {}

    def build(self, settings: LstmTraining, sources: int, targets: int) -> Recurrent:
        from textmill.models.recurrent.networks import TeacherForced

        return TeacherForced(settings, sources, targets)


class _RepeatLstmKind(_RecurrentKind[RepeatLstmTraining]):
    tokenize_settings = RepeatLstmWords
    train_settings = RepeatLstmTraining

    def build(self, settings: RepeatLstmTraining, sources: int, targets: int) -> Recurrent:
        from textmill.models.recurrent.networks import RepeatVector

        return RepeatVector(settings, sources, targets)


LSTM = _LstmKind()
REPEAT_LSTM = _RepeatLstmKind()
