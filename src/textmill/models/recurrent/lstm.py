"""An LSTM over packed rows, which spends no arithmetic on padding.

Packed means real tokens only: the first of every row, then the second of every row that has one,
and so on. Rows are ranked longest first, so each step works on the top rows of the step before.
"""

from typing import NamedTuple

import numpy as np

from textmill.training.backend import keras, tf
from textmill.training.network import Tensor


class State(NamedTuple):
    hidden: Tensor  # [rows, units]
    cell: Tensor


class Packing:
    def __init__(self, lengths: Tensor) -> None:
        self.order = tf.math.top_k(lengths, tf.size(lengths)).indices  # [rows], longest first
        positions = tf.range(tf.reduce_max(lengths))
        running = positions[:, None] < tf.gather(lengths, self.order)  # [positions, rows]
        self.counts = tf.reduce_sum(tf.cast(running, tf.int32), axis=1)  # [positions]
        token_positions, token_ranks = tf.unstack(tf.cast(tf.where(running), tf.int32), 2, axis=1)
        self.rows = tf.gather(self.order, token_ranks)  # [tokens]
        self._places = tf.stack([self.rows, token_positions], axis=1)
        self.real = positions < lengths[:, None]  # [rows, positions]
        starts = tf.cumsum(self.counts, exclusive=True)
        ranks = tf.math.invert_permutation(self.order)
        self._last = tf.gather(starts, lengths - 1) + ranks
        self._table = (starts + ranks[:, None]) * tf.cast(self.real, tf.int32)

    def pack(self, padded: Tensor) -> Tensor:
        return tf.gather_nd(padded, self._places)

    def padded(self, packed: Tensor) -> Tensor:
        """[rows, positions, ...]. What lies outside `real` means nothing."""
        return tf.gather(packed, self._table)

    def row_after_row(self, packed: Tensor) -> Tensor:
        return tf.gather(packed, tf.boolean_mask(self._table, self.real))

    def last(self, packed: Tensor) -> Tensor:
        return tf.gather(packed, self._last)


class Lstm(keras.layers.Layer):  # type: ignore[misc]
    """The arithmetic, gate order and initial weights of `keras.layers.LSTM`."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.units = units
        self.kernel = self.add_weight((inputs, 4 * units), "glorot_uniform", name="kernel")
        self.recurrent = self.add_weight((units, 4 * units), "orthogonal", name="recurrent")
        self.bias = self.add_weight((4 * units,), "zeros", name="bias")
        self.bias.assign(np.repeat([0.0, 1.0, 0.0, 0.0], units))  # the forget gate starts open

    def project(self, inputs: Tensor) -> Tensor:
        """The inputs' part of the gates. It needs no state, so one product serves all steps."""
        return tf.nn.bias_add(tf.matmul(inputs, self.kernel.value), self.bias.value)

    def step(self, projected: Tensor, state: State | None) -> State:
        """No state stands for zeros, and saves their product."""
        if state is not None:
            projected += tf.matmul(state.hidden, self.recurrent.value)
        write, forget, news, show = tf.split(projected, 4, axis=1)
        cell = tf.sigmoid(write) * tf.tanh(news)
        if state is not None:
            cell += tf.sigmoid(forget) * state.cell
        return State(tf.sigmoid(show) * tf.tanh(cell), cell)

    def run(self, projected: Tensor, packing: Packing, start: State | None = None) -> State:
        """The state after each packed token. `start` is in the batch's order of rows."""
        steps = tf.size(packing.counts)
        inputs = _list_of(steps, 4 * self.units).split(projected, packing.counts)
        if start is not None:
            start = State(*(tf.gather(part, packing.order) for part in start))

        def advance(step: Tensor, state: State | None, states: State) -> Tensor:
            if state is not None:
                state = State(*(part[: packing.counts[step]] for part in state))
            state = self.step(inputs.read(step), state)
            written = (kept.write(step, part) for kept, part in zip(states, state, strict=True))
            return step + 1, state, State(*written)

        empty = State(_list_of(steps, self.units), _list_of(steps, self.units))
        first = advance(tf.constant(0), start, empty)
        *_, states = tf.while_loop(lambda step, *_: step < steps, advance, first)
        return State(*(kept.concat() for kept in states))


def _list_of(size: Tensor, width: int) -> Tensor:
    return tf.TensorArray(tf.float32, size, infer_shape=False, element_shape=[None, width])
