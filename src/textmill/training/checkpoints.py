"""Training state on disk: the latest to resume from, and the last few that improved `val_loss`."""

import json
import logging
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from textmill.files import written_aside
from textmill.training.history import Epoch

Arrays = dict[str, NDArray[Any]]

KEPT = 3
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    arrays: Arrays
    facts: dict[str, Any]  # anything that JSON can hold


@dataclass(frozen=True)
class Checkpoints:
    """A folder that belongs to one set of inputs, so whatever is in it can be resumed."""

    folder: Path

    def save_latest(self, checkpoint: Checkpoint) -> None:
        _write(self.folder / "latest.safetensors", checkpoint)

    def latest(self) -> Checkpoint | None:
        return _read(self.folder / "latest.safetensors")

    def save_improved(self, epoch: Epoch, weights: Arrays) -> None:
        _write(self._improved_path(epoch), Checkpoint(weights, {}))
        for old in self.improved_files()[:-KEPT]:
            old.unlink()

    def improved(self, epoch: Epoch) -> Arrays | None:
        checkpoint = _read(self._improved_path(epoch))
        return checkpoint.arrays if checkpoint else None

    def improved_files(self) -> list[Path]:
        return sorted(self.folder.glob("epoch-*.safetensors"))

    def mark_finished(self, model_digest: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"finished-{model_digest}").touch()

    @classmethod
    def of_model(cls, parent: Path, model_digest: str) -> list[Self]:
        """The folders in `parent` whose training gave this model."""
        return [cls(mark.parent) for mark in parent.glob(f"*/finished-{model_digest}")]

    def _improved_path(self, epoch: Epoch) -> Path:
        return self.folder / f"epoch-{epoch.epoch:04d}-val_loss-{epoch.val_loss:.4f}.safetensors"


def _checksum(arrays: Arrays, facts: str) -> str:
    total = zlib.crc32(facts.encode())
    for name in sorted(arrays):
        total = zlib.crc32(arrays[name].data, total)
    return str(total)


def _write(path: Path, checkpoint: Checkpoint) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in checkpoint.arrays.items()}
    facts = json.dumps(checkpoint.facts)
    with written_aside(path) as draft:
        save_file(arrays, draft, {"facts": facts, "checksum": _checksum(arrays, facts)})


def _read(path: Path) -> Checkpoint | None:
    """None if it is missing or damaged: training is repeatable, so that costs only time."""
    if not path.exists():
        return None
    try:
        with safe_open(path, "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            metadata = file.metadata()
        if metadata["checksum"] == _checksum(arrays, metadata["facts"]):
            return Checkpoint(arrays, json.loads(metadata["facts"]))
    except (SafetensorError, KeyError):
        pass
    log.warning("The checkpoint %s is damaged, so its work is done again.", path.name)
    return None
