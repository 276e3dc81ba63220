"""Operations whose gradients are written out, because TensorFlow's own take many more passes."""

import math

import numpy as np
from numpy.typing import NDArray

from textmill.models.transformer.architecture import NORM_EPSILON
from textmill.training.backend import tf


def look_up(table: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
    """Rows of a table, with a dense gradient that adds cheaply to the output layer's."""

    def forward(table: tf.Tensor) -> tf.Tensor:
        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            return tf.math.unsorted_segment_sum(upstream, ids, table.shape[0])

        return tf.gather(table, ids), gradient

    return tf.custom_gradient(forward)(tf.convert_to_tensor(table))


def rms_normalize(tokens: tf.Tensor) -> tf.Tensor:
    def forward(tokens: tf.Tensor) -> tf.Tensor:
        scale = tf.math.rsqrt(row_mean(tf.square(tokens)) + NORM_EPSILON)
        normal = tokens * scale
        return normal, lambda upstream: (upstream - normal * row_mean(upstream * normal)) * scale

    return tf.custom_gradient(forward)(tokens)


def row_mean(tokens: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tokens, axis=-1, keepdims=True)


def rotate(grid: tf.Tensor, angles: NDArray[np.float64]) -> tf.Tensor:
    """Turn (rows, heads, columns, depth) by each column's angles."""
    depth, columns = grid.shape[-1], tf.shape(grid)[2]
    # Columns past the last position hold no token.
    places = tf.minimum(tf.range(columns), len(angles) - 1)
    cos, sin = (tf.gather(tf.constant(f(angles), grid.dtype), places) for f in (np.cos, np.sin))
    # A product swaps the halves faster than slices do.
    quarter_turn = tf.constant(np.kron([[0, 1], [-1, 0]], np.eye(depth // 2)), grid.dtype)

    def swapped(values: tf.Tensor) -> tf.Tensor:
        return tf.reshape(
            tf.matmul(tf.reshape(values, [-1, depth]), quarter_turn), tf.shape(values)
        )

    def forward(grid: tf.Tensor) -> tf.Tensor:
        turned = grid * cos + swapped(grid) * sin
        return turned, lambda upstream: upstream * cos - swapped(upstream) * sin

    return tf.ensure_shape(tf.custom_gradient(forward)(grid), grid.shape)


def gelu(tokens: tf.Tensor) -> tf.Tensor:
    """Computed in float32, where erf is several times as fast as in bfloat16."""

    def forward(tokens: tf.Tensor) -> tf.Tensor:
        x = tf.cast(tokens, tf.float32)
        below = 0.5 + 0.5 * tf.math.erf(x * math.sqrt(0.5))

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            density = tf.exp(-0.5 * tf.square(x) - 0.5 * math.log(2 * math.pi))
            return upstream * tf.cast(below + x * density, tokens.dtype)

        return tf.cast(x * below, tokens.dtype), gradient

    return tf.custom_gradient(forward)(tokens)


class Noise:
    """The random part of one training step."""

    _MASKS = 1024

    def __init__(self, dropout: float, token_dropout: float, width: int, seed: tf.Tensor) -> None:
        kept = np.arange(self._MASKS) >= int(dropout * self._MASKS)
        masks = np.tile((kept / kept.mean())[:, None], width)
        self._masks = tf.constant(np.random.default_rng(0).permuted(masks, axis=0), tf.float32)
        self._dropout, self._token_dropout, self._seed = dropout, token_dropout, seed

    def drop_values(self, tokens: tf.Tensor) -> tf.Tensor:
        """Each token takes one of many ready masks: one random number a token, not one a value."""
        if not self._dropout:
            return tokens
        return tokens * tf.gather(self._masks, self._draw(tokens))

    def drop_tokens(self, tokens: tf.Tensor) -> tf.Tensor:
        if not self._token_dropout:
            return tokens
        kept = self._draw(tokens) >= int(self._token_dropout * self._MASKS)
        return tokens * tf.cast(kept, tf.float32)[:, None]

    def _draw(self, tokens: tf.Tensor) -> tf.Tensor:
        # A long stride keeps the draws of nearby seeds apart.
        self._seed = tf.add(self._seed, [1_000_003, 0])
        return tf.random.stateless_uniform(
            tf.shape(tokens)[:1], self._seed, 0, self._MASKS, tf.int32
        )
