"""Everything random in training: which words stay, how far each looks, and the negatives."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textmill.models.word2vec.corpus import END, Ids
from textmill.models.word2vec.settings import TrainSettings


class Sample(NamedTuple):
    words: Ids  # (positions,)
    reaches: Ids  # (positions,)
    negatives: Ids  # (positions, negatives)


class Sampler:
    def __init__(self, counts: NDArray[np.int64], settings: TrainSettings) -> None:
        self._settings = settings
        rarity = (settings.subsample or 1) * counts.sum() / counts
        # The last entry is the chance of END, which is -1.
        self._chances = np.append(np.sqrt(rarity) + rarity, 1).astype(np.float32)
        # Negatives are runs from one shuffled pool, in which a word's share is its count ** 0.75.
        weights = np.cumsum(counts**0.75)
        size = max(64 * len(counts), 2**20)
        copies = np.diff(np.rint(weights / weights[-1] * size).astype(np.int64), prepend=0)
        self._pool = np.repeat(np.arange(len(counts), dtype=np.int32), copies)
        np.random.default_rng(settings.seed).shuffle(self._pool)

    def draw(self, pieces: Ids, random: np.random.Generator) -> Sample:
        ids = np.pad(pieces, ((0, 0), (1, 1)), constant_values=END).ravel()
        words = ids.compress(random.random(len(ids), np.float32) < self._chances.take(ids))
        reaches = random.integers(1, self._settings.window + 1, len(words), np.int32)
        needed = len(words) * self._settings.negatives
        start = random.integers(len(self._pool))
        negatives = self._pool[start : start + needed]
        while len(negatives) < needed:
            negatives = np.concatenate([negatives, self._pool[: needed - len(negatives)]])
        return Sample(words, reaches, negatives.reshape(len(words), -1))
