"""Beam search over a step function. A beam of 1 is greedy search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textmill.models.seq2seq.predictor import Generated
from textmill.text.tokenizer import END, PAD, START, UNKNOWN

Array = NDArray[Any]
State = tuple[Array, ...]  # opaque, except that each part has a row for each output

# From the previous ids [rows] to the log-probabilities [rows, vocabulary] of the next.
Step = Callable[[Array, State], tuple[Array, State]]


def search(
    step: Step, state: State, beam: int, length_penalty: float, max_tokens: int
) -> list[Generated]:
    """The best output for each row of `state`: at least one id, and never a reserved one."""
    count = len(state[0])
    sources = np.arange(count)[:, None]
    # Each source has `beam` slots. A slot is running, or holds a finished output, or scores -inf.
    scores = np.full((count, beam), -np.inf)
    scores[:, 0] = 0
    running = np.isfinite(scores)
    lengths = np.zeros((count, beam), int)
    ids = np.full((count, beam, 1), START, np.int32)
    while running.any() and ids.shape[2] <= max_tokens + 1:
        chances, state = step(ids[running][:, -1], state)
        barred = [PAD, UNKNOWN, START] + [END] * (ids.shape[2] == 1)
        totals, next_ids = _candidates(chances, barred, scores, running)
        lengths = lengths + running
        ranking = (totals / np.maximum(lengths, 1)[:, :, None] ** length_penalty).reshape(count, -1)
        best = np.argsort(-ranking, axis=1, kind="stable")[:, :beam]
        parents, children = np.divmod(best, totals.shape[2])

        state_rows = (np.cumsum(running).reshape(count, beam) - 1)[sources, parents]
        scores, lengths = totals[sources, parents, children], lengths[sources, parents]
        chosen = next_ids[sources, parents, children]
        ids = np.concatenate([ids[sources, parents], chosen[:, :, None]], axis=2)
        running = (chosen != END) & np.isfinite(scores)
        state = tuple(part[state_rows[running]] for part in state)

    # Slots are in order of merit: take the first finished one, or failing that the first.
    finished = ~running & np.isfinite(scores)
    slots = finished.argmax(axis=1)
    return [
        Generated(ids[row, slot, 1 : lengths[row, slot]].tolist(), bool(finished[row, slot]))
        for row, slot in enumerate(slots)
    ]


def _candidates(
    chances: Array, barred: list[int], scores: Array, running: Array
) -> tuple[Array, Array]:
    """Scores and ids [sources, beam, width] of each slot's best sequels. A finished one stays."""
    costs = -chances
    costs[:, barred] = np.inf
    width = min(scores.shape[1], costs.shape[1])
    best = np.argpartition(costs, width - 1, axis=1)[:, :width]
    totals = np.full((*scores.shape, width), -np.inf)
    totals[:, :, 0] = scores
    totals[running] = scores[running][:, None] - np.take_along_axis(costs, best, axis=1)
    next_ids = np.full(totals.shape, END, np.int32)
    next_ids[running] = best
    return totals, next_ids
