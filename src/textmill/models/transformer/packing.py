"""Real tokens in one list, and the way between that list and attention's padded grid."""

from textmill.training.backend import tf


class Packing:
    """Where the real tokens of a padded batch are.

    The list always ends in a filler and each row of the grid in an empty slot. Empty slots are read
    from a filler and fillers from an empty slot. Neither ever has a gradient, so each move and its
    gradient is one gather, which also splits or joins the heads.
    """

    def __init__(self, lengths: tf.Tensor, heads: int) -> None:
        self._heads = heads
        self._rows = _round_up(tf.size(lengths), steps=4)
        self._columns = _round_up(tf.reduce_max(lengths), steps=8) + 1
        real = tf.sequence_mask(_extend(lengths, self._rows, 0), self._columns)  # (rows, columns)
        flat = tf.reshape(real, [-1])
        slots = tf.cast(tf.where(flat)[:, 0], tf.int32)
        self.count = tf.size(slots)
        self.size = _round_up(self.count, steps=16) + 1

        self._slot = _extend(slots, self.size, tf.size(flat) - 1)  # (tokens,)
        self._token = tf.where(flat, tf.cumsum(tf.cast(flat, tf.int32)) - 1, self.size - 1)
        self._indices: dict[int, tuple[tf.Tensor, tf.Tensor]] = {}

        self.is_real = tf.range(self.size) < self.count  # (tokens,)
        self.position = self._slot % self._columns * tf.cast(self.is_real, tf.int32)  # (tokens,)
        self.real_keys = real[:, None, None, :]  # (rows, 1, 1, columns)
        self.earlier_keys = tf.sequence_mask(tf.range(self._columns) + 1, self._columns)

    def pack(self, padded: tf.Tensor) -> tf.Tensor:
        """(batch, length) ids to (tokens,)."""
        row = self._slot // self._columns * tf.cast(self.is_real, tf.int32)
        return tf.gather_nd(padded, tf.stack([row, self.position], axis=1))

    def split_heads(self, tokens: tf.Tensor, parts: int) -> list[tf.Tensor]:
        """(tokens, parts * width) to `parts` of (rows, heads, columns, depth)."""
        to_grid, to_list = self._moves(parts)
        depth = tokens.shape[-1] // (parts * self._heads)
        grid = _move(tf.reshape(tokens, [-1, depth]), to_grid, to_list)
        shape = [parts, self._rows, self._heads, self._columns, depth]
        return list(tf.unstack(tf.reshape(grid, shape), parts))

    def join_heads(self, grid: tf.Tensor) -> tf.Tensor:
        """(rows, heads, columns, depth) to (tokens, width)."""
        to_grid, to_list = self._moves(1)
        depth = grid.shape[-1]
        tokens = _move(tf.reshape(grid, [-1, depth]), to_list, to_grid)
        return tf.reshape(tokens, [-1, self._heads * depth])

    def _moves(self, parts: int) -> tuple[tf.Tensor, tf.Tensor]:
        """Flat indices between (token, part, head) and (part, row, head, column)."""
        if parts not in self._indices:
            heads, rows, columns = self._heads, self._rows, self._columns
            part, head = tf.range(parts), tf.range(heads)[:, None]
            token = tf.reshape(self._token, [rows, 1, columns])
            to_grid = (token * parts + part[:, None, None, None]) * heads + head
            slot = self._slot[:, None, None]
            row, column = slot // columns, slot % columns
            to_list = ((part[:, None] * rows + row) * heads + head[:, 0]) * columns + column
            self._indices[parts] = tf.reshape(to_grid, [-1]), tf.reshape(to_list, [-1])
        return self._indices[parts]


def _move(rows: tf.Tensor, there: tf.Tensor, back: tf.Tensor) -> tf.Tensor:
    def forward(rows: tf.Tensor) -> tf.Tensor:
        return tf.gather(rows, there), lambda upstream: tf.gather(upstream, back)

    return tf.custom_gradient(forward)(rows)


def _round_up(size: tf.Tensor, steps: int) -> tf.Tensor:
    """To one of `steps` sizes an octave: oneDNN compiles a kernel for each shape that it meets."""
    powers = tf.constant([2**exponent for exponent in range(24)])
    step = tf.reduce_max(tf.where(powers * steps <= size, powers, 1))
    return (size + step - 1) // step * step


def _extend(values: tf.Tensor, size: tf.Tensor, filler: tf.Tensor) -> tf.Tensor:
    return tf.pad(values, [[0, size - tf.size(values)]], constant_values=filler)
