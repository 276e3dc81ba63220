"""The main score: pick a hidden word, from the words around it, out of a line-up.

A line-up is 20 words from random places in the held-out rows, and each is the answer for its own
place. Questions thus follow from the rows alone, so any two models get the same ones. Frequent
words turn up as wrong answers as often as right ones, so guessing by frequency is right 1 time in
20, and only what a model knows of context counts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from textmill.data.splits import Example
from textmill.models.word2vec.vectors import Floats, WordVectors

LINE_UP = 20
REACH = 5  # words on each side
MOST_A_ROW = 200  # hidden words, evenly spread

_UNKNOWN = -1
_LINE_UPS_AT_ONCE = 256
_AROUND = np.array([offset for offset in range(-REACH, REACH + 1) if offset])

Places = NDArray[np.int64]  # (line-ups, LINE_UP), into `Questions.ids`
# To (line-ups, places, words): how well each of a line-up's words fits each of its places.
Fit = Callable[[Places], Floats]


@dataclass(frozen=True)
class Questions:
    ids: NDArray[np.int64]  # of all rows' words, with REACH unknown ones around each row
    places: NDArray[np.int64]  # of the hidden words
    rows: NDArray[np.int64]  # that each place lies in
    row_count: int

    @property
    def known_share(self) -> float:
        return float((self.ids[self.places] != _UNKNOWN).sum() / max(len(self.places), 1))


def ask(vectors: WordVectors, examples: Sequence[Example]) -> Questions:
    known, gap = vectors.vocabulary.ids, [_UNKNOWN] * REACH
    ids, places, rows = list(gap), list[int](), list[int]()
    for row, example in enumerate(examples):
        words = vectors.vocabulary.split(example.source)
        hidden = range(len(ids), len(ids) + len(words), 1 + max(len(words) - 1, 0) // MOST_A_ROW)
        places += hidden
        rows += [row] * len(hidden)
        ids += [known.get(word, _UNKNOWN) for word in words] + gap
    return Questions(
        np.array(ids), np.array(places, np.int64), np.array(rows, np.int64), len(examples)
    )


def model_counts(vectors: WordVectors, questions: Questions) -> NDArray[np.float64]:
    # Less the mean word, a context says only what sets it apart. That takes out each word's own
    # bias, which differs with the architecture, the negatives and the subsampling.
    counts = np.array(vectors.vocabulary.counts, np.float32)
    mean = counts / counts.sum() @ vectors.array
    return _count_hits(questions, partial(_context_fit, vectors, mean, questions.ids))


def frequency_counts(vectors: WordVectors, questions: Questions) -> NDArray[np.float64]:
    counts = np.array(vectors.vocabulary.counts, np.float32)
    return _count_hits(questions, lambda places: counts[questions.ids[places]][:, None, :])


def _context_fit(
    vectors: WordVectors, mean: Floats, ids: NDArray[np.int64], places: Places
) -> Floats:
    around = ids[places[..., None] + _AROUND]  # (line-ups, places, neighbours)
    present = (around != _UNKNOWN).astype(np.float32)[..., None, :]
    contexts = (present @ (vectors.array[around] - mean))[..., 0, :]
    fit: Floats = contexts @ vectors.output_array[ids[places]].swapaxes(1, 2)
    return fit


def _count_hits(questions: Questions, fit: Fit) -> NDArray[np.float64]:
    """(rows, 2): hits and questions. An unknown word is never picked, and a tie shares its hit."""
    total = len(questions.places)
    order = np.random.default_rng(0).permutation(total)
    size = max(min(LINE_UP, total), 1)
    # The last line-up is filled up with the first words, which are not counted again.
    line_ups = np.resize(order, (-(-total // size), size))
    hits = np.zeros(line_ups.shape)
    for start in range(0, len(line_ups), _LINE_UPS_AT_ONCE):
        part = slice(start, start + _LINE_UPS_AT_ONCE)
        places = questions.places[line_ups[part]]
        words = questions.ids[places]
        scores = np.where(words[:, None, :] == _UNKNOWN, -np.inf, fit(places))
        best = scores == scores.max(axis=2, keepdims=True)
        # A word that stands twice in a line-up is two entries, of which one is right.
        same = words[:, :, None] == words[:, None, :]
        picked = (best & same).sum(axis=2) / best.sum(axis=2)
        hits[part] = (words != _UNKNOWN) * picked / same.sum(axis=2)
    rows = questions.rows[order]
    weights = (hits.ravel()[:total], np.ones(total))
    return np.column_stack([np.bincount(rows, each, questions.row_count) for each in weights])
