"""Gradient descent on several threads that gives the same bytes every time.

Each thread works through its own pieces on its own copy of the table. After each round the copies'
changes are merged, so no result depends on which thread was quicker.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from textmill.models.word2vec import kernel
from textmill.models.word2vec.corpus import PIECE, Corpus
from textmill.models.word2vec.sampling import Sample, Sampler
from textmill.models.word2vec.settings import TrainSettings
from textmill.models.word2vec.simd import Table, layout_of, new_table
from textmill.training.checkpoints import Arrays

Pieces = NDArray[np.integer]

_BLOCK = 32  # pieces in one call of the kernel
_FEWEST_ROUNDS = 16  # in an epoch
_ROUND = 4  # a thread's ids in a round for each word in the vocabulary, to keep merging cheap
_DRAWS = 100  # of a sample for the loss: subsampling can leave no pair in a very short text
_SPARE = 64  # scratch entries that keep two threads' scratch off one cache line


class Learner:
    def __init__(self, counts: NDArray[np.int64], settings: TrainSettings, pool: Executor) -> None:
        self._settings, self._pool, self._words = settings, pool, len(counts)
        self._sampler = Sampler(counts, settings)
        self._table = new_table(2 * self._words, settings.dimensions)
        self._copies = new_table(settings.threads, *self._table.shape)
        self._layout = layout_of(self._table)
        start = self._random().random((self._words, settings.dimensions), np.float32)
        self.weights["input"][:] = (2 * start - 1) / settings.dimensions

    @property
    def weights(self) -> Arrays:
        """Views of the table, each (words, dimensions)."""
        unpadded = self._table[:, : self._settings.dimensions]
        return {"input": unpadded[: self._words], "output": unpadded[self._words :]}

    def run_epoch(self, corpus: Corpus, epoch: int) -> Iterator[int]:
        """Yields the number of pieces in each round when it is done."""
        settings = self._settings
        self._copies[:] = self._table
        order = self._random(epoch).permutation(len(corpus))
        each = -(-len(order) // settings.threads)  # pieces for a thread
        in_a_round = max(_ROUND * self._words // PIECE, _BLOCK)
        rounds = min(max(each // in_a_round, _FEWEST_ROUNDS), each)
        for turn, pieces in enumerate(np.array_split(order, rounds)):
            left = 1 - (epoch - 1 + np.array([turn, turn + 1]) / rounds) / settings.epochs
            rates = settings.learning_rate * left  # at the round's start and end
            work = partial(self._learn, corpus, pieces, rates, (epoch, turn))
            list(self._pool.map(work, range(settings.threads)))
            list(self._pool.map(self._merge, range(settings.threads)))
            yield len(pieces)

    def loss(self, corpus: Corpus, most_pieces: int) -> float | None:
        """The mean loss of a prediction, on the same sample each time. None if there is none."""
        spread = np.linspace(0, len(corpus) - 1, min(len(corpus), most_pieces), dtype=np.int64)
        pieces, random = corpus.read(spread), self._random()
        for _ in range(_DRAWS):
            total, predictions = self._descend(self._table, self._sampler.draw(pieces, random), 0)
            if predictions:
                return total / predictions
        return None

    def _learn(
        self,
        corpus: Corpus,
        pieces: Pieces,
        rates: NDArray[np.float64],
        turn: tuple[int, int],
        thread: int,
    ) -> None:
        random = self._random(*turn, thread)
        own = pieces[thread :: self._settings.threads]
        for start in range(0, len(own), _BLOCK):
            block = own[start : start + _BLOCK]
            rate = np.interp(start + len(block) / 2, (0, len(own)), rates)
            sample = self._sampler.draw(corpus.read(block), random)
            self._descend(self._copies[thread], sample, float(rate))

    def _descend(self, table: Table, sample: Sample, rate: float) -> tuple[float, int]:
        size = 1 + self._settings.negatives + _SPARE
        scratch = np.empty(size, np.uint32), np.empty(size, np.float32)
        cbow = self._settings.architecture == "cbow"
        result: tuple[float, int] = kernel.descend(
            table, self._layout, *sample, cbow, np.float32(rate), *scratch
        )
        return result

    def _merge(self, thread: int) -> None:
        start, stop = (len(self._table) * n // self._settings.threads for n in (thread, thread + 1))
        kernel.merge(self._table, self._layout, self._copies, start, stop)

    def _random(self, *place: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self._settings.seed, spawn_key=place))
