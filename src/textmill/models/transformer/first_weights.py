"""Weights to start from: a rough word-for-word translator, counted from the rows in a second.

Gradients would take a good part of a short training to find the same.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from textmill.models.transformer.architecture import EMBEDDING, Architecture
from textmill.training.checkpoints import Arrays
from textmill.training.pairs import Indices, Pairs, Rows

Table = NDArray[np.float32]  # (vocabulary, width)

_MOST_MEETINGS = 20_000_000  # of a source's token with its target's, which bounds time and memory


def first_weights(architecture: Architecture, pairs: Pairs, seed: int) -> Arrays:
    weights = architecture.initial_weights(seed)
    weights[EMBEDDING] = _embedding(pairs, weights[EMBEDDING])
    for name, matrix in weights.items():
        if name.endswith("linear_0.weight"):
            matrix *= 0.4  # so that the first updates outweigh the noise
    # One table reads and scores, so with equal gains the decoder would foretell its own input.
    signs = weights["decoder.layer_norm.gamma"]
    signs[::2] = -1
    # What the decoder attends to in the source goes straight to the scores.
    width = architecture.width
    for layer in architecture.layers("decoder"):
        weights[f"{layer}.attention.linear_1.weight"][width:] = np.eye(width)
        weights[f"{layer}.attention.linear_2.weight"][:] = np.diag(signs)
    return weights


def _embedding(pairs: Pairs, noise: Table) -> Table:
    """Tokens with like neighbours lie close, and a source's token lies near its translations."""
    meetings = int(pairs.source.lengths.astype(np.int64) @ pairs.target.lengths)
    rows = np.arange(0, len(pairs), 1 + meetings // _MOST_MEETINGS)
    source, target = pairs.source.take(rows), pairs.target.take(rows)
    table = _unit(_by_neighbours(np.concatenate([source.ids, target.ids]), noise) + noise / 2)

    in_source, in_target = (_presence(side, len(noise)) for side in (source, target))
    source_rows, target_rows = in_source.sum(axis=0), in_target.sum(axis=0)
    together = (in_source.T @ in_target).tocoo()
    cosines = together.data / np.sqrt(source_rows[together.row] * target_rows[together.col])
    together.data = cosines**3  # a token's best few matches outweigh all the rest
    share = (source_rows / np.maximum(source_rows + target_rows, 1))[:, None]
    return _unit(table * (1 - 0.6 * share) + share * _unit(together.tocsr() @ table))


def _by_neighbours(ids: NDArray[np.int32], noise: Table) -> Table:
    """The main directions of each token's mutual information with the tokens on either side."""
    size = len(noise)
    ones = np.ones(len(ids) - 1, np.float32)
    following = sparse.csr_array((ones, (ids[:-1], ids[1:])), (size, size))
    counts = sparse.hstack([following, following.T]).tocoo()
    own, neighbours = counts.sum(axis=1), counts.sum(axis=0) ** 0.75
    expected = own[counts.row] * neighbours[counts.col] / neighbours.sum()
    counts.data = np.maximum(np.log(counts.data / expected), 0)
    information, directions = counts.tocsr(), noise
    for _ in range(3):
        directions = np.linalg.qr(information @ (information.T @ directions)).Q
    # A vocabulary may be smaller than the width, and a token that is never seen has no direction.
    directions = np.pad(directions, [(0, 0), (0, noise.shape[1] - directions.shape[1])])
    directions = _unit(directions) * (own > 0)[:, None]
    return _unit(directions - directions.mean(axis=0))


def _presence(rows: Rows, size: int) -> sparse.csr_array:
    """(rows, vocabulary): 1 where a row has the token."""
    owners: Indices = np.repeat(np.arange(len(rows.lengths)), rows.lengths)
    ones = np.ones(len(owners), np.float32)
    return sparse.csr_array((ones, (owners, rows.ids)), (len(rows.lengths), size)).sign()


def _unit(table: NDArray[np.floating]) -> Table:
    lengths = np.linalg.norm(table, axis=1, keepdims=True)
    return np.asarray(table / np.maximum(lengths, 1e-9), np.float32)
