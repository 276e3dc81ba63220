"""Operations whose gradients are written out, because TensorFlow's own take many more passes."""

import math

import numpy as np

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


class Dropout:
    """Each token takes one of many ready masks: one random number a token, not one a value."""

    _MASKS = 1024

    def __init__(self, rate: float, width: int, seed: tf.Tensor) -> None:
        kept = np.arange(self._MASKS) >= int(rate * self._MASKS)
        masks = np.tile((kept / kept.mean())[:, None], width)
        self._masks = tf.constant(np.random.default_rng(0).permuted(masks, axis=0), tf.float32)
        self._seed = seed

    def __call__(self, tokens: tf.Tensor) -> tf.Tensor:
        self._seed += [1_000_003, 0]  # a prime stride keeps the uses of nearby seeds apart
        picks = tf.random.stateless_uniform(
            tf.shape(tokens)[:1], self._seed, 0, self._MASKS, tf.int32
        )
        return tokens * tf.gather(self._masks, picks)
