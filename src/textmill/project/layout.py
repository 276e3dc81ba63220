"""Where things are in a project."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from textmill.errors import UserError

STAGES = ("validate", "clean", "tokenize", "train", "decode", "evaluate")


class ProjectBusy(UserError):
    """Another process is changing the project."""


class Start:
    """A copy of the model that a training goes on from, with the keys of the rows it has seen."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model = folder / "model"
        self.seen = folder / "seen.npy"


class Artifacts:
    """One pipeline's outputs, as `dvc.yaml` names them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.validation = folder / "validation"
        self.rows = self.validation / "rows.parquet"
        self.data_files = self.validation / "files.json"
        self.splits = folder / "splits"
        self.profile = self.splits / "profile.json"
        self.tokens = folder / "tokens"
        self.tokenizer = self.tokens / "tokenizer"
        self.ids = self.tokens / "ids"
        self.start = Start(self.tokens / "start")
        self.token_figures = self.tokens / "figures.json"
        self.model = folder / "model"
        self.history = folder / "history.csv"
        self.outputs = folder / "outputs.jsonl"
        self.metrics = folder / "metrics.json"
        self.evaluation = folder / "evaluation"
        self.provenance = self.evaluation / "provenance.json"
        self.counts = self.evaluation / "counts.safetensors"
        self.attachments = self.evaluation / "attachments"
        self.report = folder / "report.html"


@dataclass(frozen=True)
class Project:
    root: Path
    # A DVC experiment or a sweep's trial runs in a passing copy, and records into the original.
    copied_from: Path | None = None

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / "params.yaml").is_file() and (folder / "dvc.yaml").is_file():
                return cls(folder)
        raise UserError(
            f"{start} is not in a textmill project. Go to one, or make one with `textmill init`."
        )

    @classmethod
    def of_stage(cls) -> Self:
        """The project in which DVC started this process."""
        return cls(Path.cwd().resolve(), Path(os.environ["DVC_ROOT"]).resolve())

    @property
    def home(self) -> Path:
        """The folder that holds the records."""
        return self.copied_from or self.root

    @property
    def parameters_file(self) -> Path:
        return self.root / "params.yaml"

    @property
    def version_file(self) -> Path:
        return self.root / "textmill.version"

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def resources(self) -> Path:
        return self.root / "resources"

    @property
    def database(self) -> Path:
        """Where a plain `mlflow ui` looks, too."""
        return self.home / "mlflow.db"

    @property
    def state(self) -> Path:
        """Working files that neither git nor DVC tracks."""
        return self.root / ".textmill"

    @property
    def last_data(self) -> Path:
        return self.state / "last-data.json"

    @property
    def trial_file(self) -> Path:
        """In a sweep's workspace, it holds the label of the trial's one run."""
        return self.state / "trial"

    @property
    def pins(self) -> Path:
        """A file for each champion, with the hashes of the data that `gc` must leave."""
        return self.state / "pins"

    def checkpoints(self, pipeline: str) -> Path:
        return self.state / "checkpoints" / pipeline

    def artifacts(self, pipeline: str) -> Artifacts:
        return Artifacts(self.root / "artifacts" / pipeline)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. The system frees the lock of a process that dies."""
        from filelock import FileLock, Timeout

        self.state.mkdir(exist_ok=True)
        # One object for each path, so that a command that holds the lock can start a flow.
        lock = FileLock(self.state / "lock", is_singleton=True, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise ProjectBusy(
                f"Another textmill command is at work in {self.root}. Try again when it ends."
            ) from None
        try:
            yield
        finally:
            lock.release()
