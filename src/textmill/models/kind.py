"""What a kind of model must do. The stages know nothing else about one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from textmill.errors import UserError
from textmill.settings import Settings, Task

if TYPE_CHECKING:
    from textmill.data.profile import Profile
    from textmill.data.splits import Example, Splits
    from textmill.models.folder import ModelFolder
    from textmill.training.checkpoints import Arrays, Checkpoints
    from textmill.training.history import Epoch, OnEpoch

TokenizeT = TypeVar("TokenizeT", bound=Settings)
TrainT = TypeVar("TrainT", bound=Settings)
DecodeT = TypeVar("DecodeT", bound=Settings)

# The task's main score for one output an example. Higher is better.
Score = Callable[[Sequence[str], Sequence["Example"]], float]


@dataclass(frozen=True)
class TokenizeJob(Generic[TokenizeT]):
    task: Task
    splits: Splits
    settings: TokenizeT
    resources: Path  # the folder of files that parameters name, such as a list of stop words
    tokenizer: Path  # an empty folder for what predicting needs; it goes into the model folder
    ids: Path  # an empty folder for what only training needs
    inherited: bool = False  # `tokenizer` is not empty: it holds a starting model's, to keep


@dataclass(frozen=True)
class TrainJob(Generic[TokenizeT, TrainT]):
    task: Task
    splits: Splits
    tokenize: TokenizeT
    settings: TrainT
    tokenizer: Path
    ids: Path
    checkpoints: Checkpoints
    on_epoch: OnEpoch
    start: ModelFolder | None = None  # a network of the same shape, to go on from


@dataclass(frozen=True)
class Trained:
    weights: Arrays = field(default_factory=dict)
    # What `load` needs beyond the settings, as JSON: sizes and facts learned from the data.
    architecture: dict[str, Any] = field(default_factory=dict)
    history: Sequence[Epoch] = ()  # whole, even if training was resumed


class Predictor(Protocol):
    def predict(self, texts: list[str]) -> list[str]:
        """An output for each text. The texts are clean, and each holds a word."""


class Kind(ABC, Generic[TokenizeT, TrainT, DecodeT]):
    """Its module is imported to check parameters, so heavy libraries load inside the methods."""

    tokenize_settings: type[TokenizeT]
    train_settings: type[TrainT]
    decode_settings: type[DecodeT]

    def suggest(self, task: Task, profile: Profile) -> dict[str, Any]:
        """The parameters that `init` chooses from the data, by keys such as `train.epochs`."""
        return {}

    def suggest_within(
        self, task: Task, profile: Profile, seconds: float, given: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The same, for a training of at most about `seconds` with the `given` parameters."""
        raise UserError("--minutes can size only a transformer. Set train.epochs instead.")

    def training_seconds(self, profile: Profile, values: Mapping[str, Any]) -> float | None:
        """An estimate for this machine, where the kind has one."""
        return None

    @abstractmethod
    def tokenize(self, job: TokenizeJob[TokenizeT]) -> dict[str, float]:
        """Fit on the training rows. Returns figures to record, such as the unknown-word rate."""

    @abstractmethod
    def train(self, job: TrainJob[TokenizeT, TrainT]) -> Trained:
        """The same job gives the same bytes, whether or not it resumes from a checkpoint."""

    def settle_decoding(
        self, folder: ModelFolder, settings: DecodeT, splits: Splits, score: Score
    ) -> DecodeT:
        """Fill in, from the validation rows, the decoding parameters that the user left open."""
        return settings

    @abstractmethod
    def load(self, folder: ModelFolder, settings: DecodeT) -> Predictor: ...


AnyKind = Kind[Any, Any, Any]
