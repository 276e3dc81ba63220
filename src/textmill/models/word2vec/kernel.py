"""The compiled loops of training. They draw no random number and allocate nothing.

A table is (2 * words, width): each word's input vector, then each word's output vector.
"""

# mypy: allow-untyped-decorators

import math
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from textmill.environment import cache_folder
from textmill.files import digest
from textmill.models.word2vec import simd
from textmill.models.word2vec.corpus import END, Ids
from textmill.models.word2vec.simd import Layout, Table, dot, load, plus, prefetch, store, zeros

# numba notices a change to this file but not to simd.py, so the folder is named after that one.
numba.config.CACHE_DIR = str(cache_folder() / "kernels" / digest(Path(simd.__file__)))
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
_inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)

_LIMIT, _STEPS = np.float32(12), np.float32(128)
_MIDPOINTS = (np.arange(2 * _LIMIT * _STEPS + 1) + 0.5) / _STEPS - _LIMIT
_SIGMOID = (1 / (1 + np.exp(-_MIDPOINTS))).astype(np.float32)

_AHEAD = 2  # positions between asking for a row and using it
_GAIN = 1.5  # equal changes merge into this many of them; from 2 up, merging would oscillate


@_inlined
def _sigmoid(score: Any) -> Any:
    """To within 0.001. The comparisons are so written that NaN stays inside the table."""
    score = score if score > -_LIMIT else -_LIMIT
    score = score if score < _LIMIT else _LIMIT
    return _SIGMOID[np.uint32((score + _LIMIT) * _STEPS)]


@_compiled
def descend(
    table: Table,
    layout: Layout,
    words: Ids,
    reaches: Ids,
    negatives: Ids,
    cbow: bool,
    rate: np.float32,
    targets: NDArray[np.uint32],
    steps: NDArray[np.float32],
) -> tuple[float, int]:
    """Predict each of `words` from those within its reach, and take a gradient step each time.

    `words` begins and ends with END. `negatives` is (positions, negatives): one window shares its
    negatives, so it reads few rows. `targets` and `steps` are scratch space. At a `rate` of 0
    nothing is changed, and the result is the total loss and the number of predictions.
    """
    outputs = len(table) // 2
    loss, predictions = 0.0, 0
    for position in range(len(words)):
        word = words[position]
        if word == END:
            continue
        first, last, reach = position, position, reaches[position]
        while position - first < reach and words[first - 1] != END:
            first -= 1
        while last - position < reach and words[last + 1] != END:
            last += 1
        if first == last:
            continue

        soon = position + _AHEAD if position + _AHEAD < len(words) else position
        far = position + 4 * _AHEAD if position + 4 * _AHEAD < len(words) else position
        prefetch(table, words[far], layout)
        prefetch(table, outputs + words[soon], layout)
        targets[0], count = outputs + word, 1
        for k in range(negatives.shape[1]):
            prefetch(table, outputs + negatives[soon, k], layout)
            if negatives[position, k] != word:
                targets[count] = outputs + negatives[position, k]
                count += 1

        # Skip-gram predicts from each neighbour in turn, and CBOW once from their mean.
        group = last - first + 1 if cbow else 1
        share = 1 / (last - first) if cbow else 1.0
        for start in range(first, last + 1, group):
            if start == position and not cbow:
                continue
            hidden = zeros(layout)
            for near in range(start, start + group):
                if near != position:
                    hidden = plus(hidden, share, load(table, words[near], layout))
            if rate == 0:
                predictions += 1
                for k in range(count):
                    score = float(dot(hidden, load(table, targets[k], layout)))
                    error = score if k else -score
                    loss += math.log1p(math.exp(error)) if error < 30 else error
                continue
            for k in range(count):
                steps[k] = -rate * _sigmoid(dot(hidden, load(table, targets[k], layout)))
            steps[0] += rate
            change = zeros(layout)
            for k in range(count):
                output = load(table, targets[k], layout)
                change = plus(change, steps[k], output)
                store(table, targets[k], plus(output, steps[k], hidden))
            for near in range(start, start + group):
                if near != position:
                    store(table, words[near], plus(load(table, words[near], layout), 1, change))
    return loss, predictions


@_compiled
def merge(table: Table, layout: Layout, copies: Table, start: int, stop: int) -> None:
    """Add the changes in `copies` to these rows of `table`, and hand the result back to them.

    Changes in different directions are different lessons, and are summed. Changes that agree are
    one lesson learned several times: their sum would overshoot, so it is scaled toward their mean.
    """
    for row in range(start, stop):
        before = load(table, row, layout)
        total, apart = zeros(layout), 0.0
        for copy in range(len(copies)):
            change = plus(load(copies, copy * len(table) + row, layout), -1, before)
            total = plus(total, 1, change)
            apart += _GAIN * dot(change, change)
        together = dot(total, total)
        merged = plus(before, apart / together if together > apart else 1.0, total)
        store(table, row, merged)
        for copy in range(len(copies)):
            store(copies, copy * len(table) + row, merged)
