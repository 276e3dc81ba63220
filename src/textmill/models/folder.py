"""The model folder: JSON, a tokenizer and weights. Nothing in it is code."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from textmill.errors import UserError
from textmill.files import digest, read_json, write_json, written_aside
from textmill.settings import Settings, Task
from textmill.text.clean import CleaningRules

if TYPE_CHECKING:
    from textmill.training.checkpoints import Arrays

FORMAT = 1


class Description(BaseModel):
    """What a model is, as whoever trained it knows."""

    task: Task
    kind: str
    cleaning: CleaningRules
    tokenize: dict[str, Any]
    train: dict[str, Any]
    architecture: dict[str, Any]
    data_digest: str


class Manifest(Description):
    format: int
    weights_digest: str
    tokenizer_digest: str


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @property
    def manifest_file(self) -> Path:
        return self.path / "manifest.json"

    @property
    def weights_file(self) -> Path:
        return self.path / "weights.safetensors"

    @property
    def decoding_file(self) -> Path:
        """Apart from the manifest, so that a new beam does not make the training stale."""
        return self.path / "decoding.json"

    @property
    def tokenizer(self) -> Path:
        """The folder of tokenizer files, checked against the manifest."""
        return self._intact(self.path / "tokenizer", self.manifest.tokenizer_digest)

    @cached_property
    def manifest(self) -> Manifest:
        if not self.manifest_file.is_file():
            raise UserError(f"{self.path} is not a model folder: it has no manifest.json.")
        try:
            values = read_json(self.manifest_file)
            if values["format"] > FORMAT:
                raise UserError(
                    f"{self.path} has format {values['format']}, and this textmill reads up to "
                    f"{FORMAT}. Upgrade textmill."
                )
            return Manifest.model_validate(values)
        except (ValueError, KeyError, TypeError):
            raise self._damaged(self.manifest_file) from None

    @property
    def digest(self) -> str:
        """Names the trained model, whatever its decoding: the key of anything derived from it."""
        return digest(self.manifest.model_dump_json())

    def weights(self) -> Arrays:
        from safetensors.numpy import load_file

        return load_file(self._intact(self.weights_file, self.manifest.weights_digest))

    def decoding(self) -> dict[str, Any]:
        try:
            return dict(read_json(self.decoding_file))
        except (FileNotFoundError, ValueError, TypeError):
            raise self._damaged(self.decoding_file) from None

    def write(self, description: Description, tokenizer: Path, weights: Arrays) -> None:
        import numpy as np
        from safetensors.numpy import save_file

        shutil.rmtree(self.path / "tokenizer", ignore_errors=True)
        shutil.copytree(tokenizer, self.path / "tokenizer")
        with written_aside(self.weights_file) as draft:
            save_file({name: np.asarray(a, order="C") for name, a in weights.items()}, draft)
        manifest = Manifest(
            **dict(description),
            format=FORMAT,
            weights_digest=digest(self.weights_file),
            tokenizer_digest=digest(tokenizer),
        )
        write_json(self.manifest_file, manifest.model_dump(mode="json"))

    def write_decoding(self, settings: Settings) -> None:
        write_json(self.decoding_file, settings.model_dump(mode="json"))

    def _intact(self, part: Path, expected: str) -> Path:
        if digest(part) != expected:
            raise self._damaged(part)
        return part

    def _damaged(self, part: Path) -> UserError:
        return UserError(
            f"{part} is missing or damaged. Copy the model folder again, or in a project run "
            "`textmill retrain`."
        )
