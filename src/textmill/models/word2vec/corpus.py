"""A split as word ids on disk: one int32 stream, read in pieces of equal length."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]

END = -1  # after each text; no window reaches past it
PIECE = 1024  # ids that are shuffled as one
_MAPPED_AT_ONCE = 16  # pieces


@dataclass(frozen=True)
class Corpus:
    file: Path

    def __len__(self) -> int:
        """The number of pieces."""
        return self.file.stat().st_size // (4 * PIECE)

    def write(self, parts: Iterable[Ids]) -> None:
        with self.file.open("wb") as stream:
            for ids in parts:
                stream.write(ids.data)
            stream.write(np.full(PIECE - stream.tell() // 4 % PIECE, END, np.int32).data)

    def read(self, pieces: NDArray[np.integer]) -> Ids:
        """(pieces, PIECE)."""
        # Mapped anew for every few pieces: up to 2 MB around each stays resident until then.
        groups = np.array_split(pieces, -(-len(pieces) // _MAPPED_AT_ONCE))
        return np.concatenate([self._mapped()[group] for group in groups])

    def _mapped(self) -> Ids:
        return np.memmap(self.file, np.int32, "r").reshape(-1, PIECE)
