"""A tokenizer with its markers and its length limit, for each side of a network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textmill.text.tokenizer import END, UNKNOWN, Tokenizer


@dataclass(frozen=True)
class Side:
    tokenizer: Tokenizer
    limit: int  # of a row's ids, markers included
    prefix: tuple[int, ...] = ()
    suffix: tuple[int, ...] = (END,)
    unknown: int = UNKNOWN

    @property
    def room(self) -> int:
        """How many ids of text fit between the markers."""
        return self.limit - len(self.prefix) - len(self.suffix)

    def framed(self, ids: Sequence[int]) -> list[int]:
        """The tail is cut before the markers are added, so they always survive."""
        return [*self.prefix, *ids[: self.room], *self.suffix]


class Codec(NamedTuple):
    source: Side
    target: Side
