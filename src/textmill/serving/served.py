"""The model in use, and how it follows a champion."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from textmill.errors import UserError, without_credentials
from textmill.files import digest
from textmill.models.folder import ModelFolder
from textmill.models.model import Model, open_model
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.serving.protocol import Version
from textmill.tracking.resolve import find_run, model_folder
from textmill.version import __version__

if TYPE_CHECKING:
    from textmill.tracking.registry import Registry

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_RETRY_SECONDS = 30.0  # before a champion that would not load is tried again


@dataclass(frozen=True)
class Loaded:
    model: Model
    version: Version

    @classmethod
    def open(
        cls,
        folder: Path,
        decode: Mapping[str, Any],
        number: int | None = None,
        run: str | None = None,
    ) -> Self:
        model = open_model(folder, decode)
        manifest = model.folder.manifest
        # A model that cannot answer fails here, and no request waits for what it does only once.
        model.predict(model.vectors.words[:1] if manifest.task == "embed" else ["Hello."])
        version = Version(
            task=manifest.task,
            kind=manifest.kind,
            digest=digest(model.folder.digest, model.decoding.model_dump_json()),
            decoding=model.decoding.model_dump(mode="json"),
            version=number,
            run=run,
            textmill=__version__,
        )
        return cls(model, version)


@dataclass
class Served:
    """`current` is replaced whole, so whoever has read it holds a model with its own version."""

    current: Loaded
    problem: str | None = None


class Champion(Served):
    def __init__(self, registry: "Registry", decode: Mapping[str, Any]) -> None:
        self._registry, self._decode = registry, decode
        self._failure: tuple[int, float, str] | None = None  # version, when to retry, problem
        super().__init__(self._open(*self._look_up()))

    def refresh(self) -> None:
        """Move to the champion. Whatever goes wrong, the model in use stays."""
        try:
            problem = self._move_to(*self._look_up())
        except Exception as error:
            problem = f"The registry could not be read: {_reason(error)}"
        if problem and problem != self.problem:
            log.warning("%s\nStill serving version %s.", problem, self.current.version.version)
        self.problem = problem

    @contextmanager
    def following(self) -> Iterator[None]:
        ended = threading.Event()

        def follow() -> None:
            while not ended.wait(_POLL_SECONDS):
                self.refresh()

        # Not joined: it may be waiting for a tracking server that is away.
        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _look_up(self) -> tuple[int, str]:
        champion = self._registry.champion()
        if champion is None:
            raise UserError(f"{self._registry.pipeline} has no champion.")
        return int(champion.version), champion.run_id

    def _move_to(self, number: int, run_id: str) -> str | None:
        """Returns the problem, if there is one."""
        if number == self.current.version.version:
            return None
        if self._failure and self._failure[0] == number and time.monotonic() < self._failure[1]:
            return self._failure[2]
        try:
            self.current = self._open(number, run_id)
        except Exception as error:
            problem = f"The champion, version {number}, could not be loaded: {_reason(error)}"
            self._failure = (number, time.monotonic() + _RETRY_SECONDS, problem)
            return problem
        log.info("Now serving version %d (%s).", number, self.current.version.run)
        return None

    def _open(self, number: int, run_id: str) -> Loaded:
        run = self._registry.client.get_run(run_id)
        folder = self._registry.store.artifact(run, "model")
        return Loaded.open(folder, self._decode, number, run.info.run_name)


@contextmanager
def open_served(reference: str, decode: Mapping[str, Any]) -> Iterator[Served]:
    """A pipeline's name follows its champion while the block lasts. Any other model stays."""
    name = reference.removesuffix("@champion")
    project = _project_with(name)
    if project is None:
        yield Served(Loaded.open(model_folder(reference), decode))
        return

    from textmill.tracking.registry import Registry
    from textmill.tracking.store import open_store

    with open_store(project) as store:
        find_run(store, name)  # says why, if there is no champion
        champion = Champion(Registry(store, name), decode)
        with champion.following():
            yield champion


def _project_with(pipeline: str) -> Project | None:
    if ModelFolder(Path(pipeline)).manifest_file.is_file():  # a folder comes first, as in `predict`
        return None
    try:
        project = Project.find()
        return project if pipeline in Parameters(project).names else None
    except UserError:
        return None


def _reason(error: Exception) -> str:
    # Addresses of objects would make each failure of one kind look new in the log.
    return without_credentials(str(error).partition("\n")[0].partition(" (Caused by")[0])[:400]
