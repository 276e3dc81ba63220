"""Rows of ids, stored flat so that millions of them are a few arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

Ids = NDArray[np.int32]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Rows:
    ids: Ids  # [tokens], row after row
    lengths: Ids  # [rows]

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        lengths = np.fromiter(map(len, rows), np.int32, len(rows))
        return cls(np.fromiter(chain.from_iterable(rows), np.int32, int(lengths.sum())), lengths)

    @classmethod
    def joined(cls, parts: Iterable["Rows"]) -> Self:
        parts = [cls.of([]), *parts]
        return cls(
            np.concatenate([part.ids for part in parts]),
            np.concatenate([part.lengths for part in parts]),
        )

    @cached_property
    def offsets(self) -> Indices:
        """Where each row starts in `ids`."""
        return np.cumsum(self.lengths, dtype=np.int64) - self.lengths

    def row(self, number: int) -> list[int]:
        start = self.offsets[number]
        return list(self.ids[start : start + self.lengths[number]].tolist())

    def take(self, rows: Indices) -> Self:
        lengths = self.lengths[rows]
        shifts = self.offsets[rows] - (np.cumsum(lengths) - lengths)
        return type(self)(self.ids[np.repeat(shifts, lengths) + np.arange(lengths.sum())], lengths)

    def padded(self, rows: Indices) -> tuple[Ids, Ids]:
        """The chosen rows as [rows, longest], filled up with 0, and their lengths."""
        lengths = self.lengths[rows]
        positions = np.arange(lengths.max())
        real = positions < lengths[:, None]
        table = np.zeros(real.shape, np.int32)
        table[real] = self.ids[(self.offsets[rows, None] + positions)[real]]
        return table, lengths


@dataclass(frozen=True)
class Pairs:
    """Both sides have their markers."""

    source: Rows
    target: Rows

    def __len__(self) -> int:
        return len(self.source.lengths)

    def save(self, path: Path) -> None:
        arrays = {
            "source.ids": self.source.ids,
            "source.lengths": self.source.lengths,
            "target.ids": self.target.ids,
            "target.lengths": self.target.lengths,
        }
        save_file(arrays, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_file(path)
        sides = ("source", "target")
        return cls(*(Rows(arrays[f"{side}.ids"], arrays[f"{side}.lengths"]) for side in sides))
