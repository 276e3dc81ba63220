"""Trained word vectors, and the questions that they answer."""

import difflib
import logging
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textmill.errors import UserError
from textmill.models.word2vec.export import export_vectors
from textmill.models.word2vec.vocabulary import Vocabulary
from textmill.text.clean import CleaningRules, clean_text

Floats = NDArray[np.float32]

_SCORES_AT_ONCE = 2**24
log = logging.getLogger(__name__)


class Neighbour(NamedTuple):
    word: str
    similarity: float  # the cosine


class WordVectors:
    """A query is read as the training text was. One of several words stands for their mean."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        weights: dict[str, Floats],
        cleaning: CleaningRules,
        neighbours: int,
    ) -> None:
        self.vocabulary = vocabulary
        self.words = tuple(vocabulary.words)  # the most frequent first
        self.array = weights["input"]  # (words, dimensions)
        self.output_array = weights["output"]  # each word as the one to be predicted
        self.array.flags.writeable = False  # or `unit_array` could fall out of step
        self._cleaning, self._neighbours = cleaning, neighbours

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    def __getitem__(self, query: str) -> Floats:
        vector: Floats = self.array[self._ids(query)].mean(axis=0)
        return vector

    @cached_property
    def unit_array(self) -> Floats:
        """`array` with each row at length 1."""
        return _unit(self.array)

    def find(self, word: str) -> int | None:
        """The row of one word, if it is known."""
        spelled = self._split(word)
        return self.vocabulary.ids.get(spelled[0]) if len(spelled) == 1 else None

    def similar(self, word: str, count: int | None = None) -> list[Neighbour]:
        """The nearest words by cosine, without the word itself."""
        ids = self._ids(word)
        return next(self._nearest([self._direction(ids)], [ids], count))

    def analogy(self, a: str, b: str, c: str, count: int | None = None) -> list[Neighbour]:
        """`a` is to `b` as `c` is to these: the words nearest to b - a + c, without the three."""
        ids = [self._ids(word) for word in (a, b, c)]
        start, end, other = map(self._direction, ids)
        asked = [number for each in ids for number in each]
        return next(self._nearest([_unit(end - start + other)], [asked], count))

    def predict(self, texts: list[str]) -> list[str]:
        """Each text's neighbours on one line, which is empty if none of its words is known."""
        known = self.vocabulary.ids
        spelled = [self.vocabulary.split(text) for text in texts]
        if unknown := list(dict.fromkeys(w for words in spelled for w in words if w not in known)):
            others = f" Other unknown words: {len(unknown) - 1}." if len(unknown) > 1 else ""
            log.warning("%s%s", self._not_known(unknown[0]), others)
        ids = [[known[word] for word in words if word in known] for words in spelled]
        asked = [each for each in ids if each]
        answers = self._nearest([self._direction(each) for each in asked], asked, None)
        return [" ".join(near.word for near in next(answers)) if each else "" for each in ids]

    def export(self, file: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write word2vec's text format to a .txt or .vec file, or its binary one to a .bin file."""
        export_vectors(self.words, self.array, Path(file), overwrite)

    def embedding_layer(self, reserved: int = 0, trainable: bool = False) -> Any:
        """A `keras.layers.Embedding` in which `words[i]` has the id `reserved + i`.

        The reserved ids give zeros, and id 0 is then masked. `TextVectorization` reserves 2.
        """
        from textmill.training.backend import keras

        table = np.pad(self.array, ((reserved, 0), (0, 0)))
        return keras.layers.Embedding(
            *table.shape, weights=table, mask_zero=reserved > 0, trainable=trainable
        )

    def _split(self, query: str) -> list[str]:
        return self.vocabulary.split(clean_text(query, self._cleaning))

    def _ids(self, query: str) -> list[int]:
        spelled = self._split(query)
        if not spelled:
            raise UserError(f"{query!r} holds no word. Give letters or digits.")
        for word in spelled:
            if word not in self.vocabulary.ids:
                raise UserError(self._not_known(word))
        return [self.vocabulary.ids[word] for word in spelled]

    def _not_known(self, word: str) -> str:
        close = difflib.get_close_matches(word, self.words, n=5, cutoff=0.6)
        hint = f"Close spellings: {', '.join(close)}." if close else "No word is spelled like it."
        return f"{word!r} is not in the vocabulary. {hint}"

    def _direction(self, ids: list[int]) -> Floats:
        return _unit(self.unit_array[ids].sum(axis=0))

    def _nearest(
        self, directions: Sequence[Floats], left_out: Sequence[list[int]], count: int | None
    ) -> Iterator[list[Neighbour]]:
        count = self._neighbours if count is None else count
        if count < 1:
            raise UserError(f"Ask for 1 neighbour or more, not {count}.")
        step = 1 + _SCORES_AT_ONCE // len(self)
        for start in range(0, len(directions), step):
            cosines = np.stack(directions[start : start + step]) @ self.unit_array.T
            for row, ids in zip(cosines, left_out[start : start + step], strict=True):
                row[ids] = -np.inf
                best = np.argpartition(-row, min(count, len(row)) - 1)[:count]
                ranked = sorted(best[np.isfinite(row[best])], key=lambda n: (-row[n], n))
                yield [Neighbour(self.words[n], float(row[n])) for n in ranked]


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.maximum(lengths, np.finfo(np.float32).tiny)
    return scaled
