"""Searching with a recurrent network, a batch at a time."""

import numpy as np

from textmill.models.recurrent.networks import Recurrent
from textmill.models.recurrent.search import Array, State, search
from textmill.models.seq2seq.predictor import Generated
from textmill.models.seq2seq.settings import DecodeSettings
from textmill.training.pairs import Rows

_OUTPUTS_AT_ONCE = 256


def generate(
    network: Recurrent, settings: DecodeSettings, room: int, sources: list[list[int]]
) -> list[Generated]:
    """`room` is the length of the longest target that the network has learned."""

    def step(previous: Array, state: State) -> tuple[Array, State]:
        chances, carried = network.advance(previous, state)
        return chances.numpy(), tuple(map(np.asarray, carried))

    rows, size = Rows.of(sources), _OUTPUTS_AT_ONCE // settings.beam
    order = np.argsort(rows.lengths, kind="stable")
    limit = settings.max_tokens or room
    results: list[Generated] = []
    for start in range(0, len(order), size):
        state = tuple(map(np.asarray, network.start(*rows.padded(order[start : start + size]))))
        results += search(step, state, settings.beam, settings.length_penalty, limit)
    return [results[place] for place in np.argsort(order)]
