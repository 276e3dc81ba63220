"""What every tokenizer does, and the ids that ours reserve."""

from collections.abc import Sequence
from typing import Protocol

PAD, UNKNOWN, START, END = range(4)
RESERVED = 4
FEWEST_SUBWORDS = 300  # the reserved ids, one for each byte, and a few to learn


class Tokenizer(Protocol):
    @property
    def size(self) -> int:
        """How many ids there are, the reserved ones included."""

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Ids without markers. No text gives the id of a marker or of padding."""

    def decode(self, rows: Sequence[Sequence[int]]) -> list[str]:
        """Reserved ids leave no trace in the text."""
