"""Projects on the real data, driven by the commands that a user types."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from harness import TEXTMILL, Measured, data_folder, measure


@dataclass(frozen=True)
class Project:
    root: Path
    said: str  # what `init` printed

    @classmethod
    def init(cls, root: Path, *arguments: object, settings: Mapping[str, Any] = {}) -> Self:
        return cls(root, measure(TEXTMILL, "init", root, *arguments, *as_options(settings)).output)

    def textmill(self, *arguments: object) -> Measured:
        return measure(TEXTMILL, *arguments, cwd=self.root)

    def stage(self, name: str, force: bool = False) -> Measured:
        """Time one stage. Those before it must have run."""
        options = ["--force", "--single-item"] * force
        return measure("dvc", "repro", *options, f"{name}@main", cwd=self.root)

    def timed_training(self) -> float:
        """Run every stage. Returns the seconds of `train`, start-up included."""
        self.stage("tokenize")
        seconds = self.stage("train").seconds
        self.stage("evaluate")
        return seconds

    @property
    def estimate(self) -> str:
        return self.said.partition("about ")[2].partition(" on ")[0]

    @property
    def scores(self) -> dict[str, Any]:
        return json.loads((self.root / "artifacts" / "main" / "metrics.json").read_bytes())


def as_options(settings: Mapping[str, Any]) -> list[str]:
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def tatoeba(train: Path | None = None) -> list[object]:
    """Arguments of `init` for the first 10,000 pairs, German to English."""
    folder = data_folder() / "tatoeba" / "first10k"
    splits = ["--valid", folder / "valid.tsv", "--test", folder / "test.tsv"]
    columns = ["--source", 2, "--target", 1]
    return ["--task", "translate", "--data", train or folder / "train.tsv", *splits, *columns]


def multi30k() -> list[object]:
    folder = data_folder() / "multi30k"
    files = {"--data": "train", "--valid": "val", "--test": "test_2016_flickr"}
    both = ([option, f"{folder / name}.de,{folder / name}.en"] for option, name in files.items())
    return ["--task", "translate", *(word for pair in both for word in pair)]


def reviews(*files: object) -> list[object]:
    return ["--task", "summarize", "--data", *files, "--source", "Text", "--target", "Summary"]
