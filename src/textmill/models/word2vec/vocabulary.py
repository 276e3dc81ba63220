"""The words that a model knows."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from textmill.files import read_json, write_json
from textmill.text.words import words

_FILE = "vocabulary.json"


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]  # the most frequent first; a word's place is its id
    counts: list[int]  # in the training rows
    segmented: bool

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def split(self, text: str) -> list[str]:
        """The text's words as they were spelled in training, known or not."""
        return words(text, self.segmented)

    def write(self, folder: Path) -> None:
        content = {"segmented": self.segmented, "words": self.words, "counts": self.counts}
        write_json(folder / _FILE, content)

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**read_json(folder / _FILE))
