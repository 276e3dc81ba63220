"""A network so small that the training loop's tests trace it in a moment."""

import numpy as np

from textmill.text.tokenizer import END, RESERVED, START
from textmill.training.backend import keras, tf
from textmill.training.pairs import Pairs, Rows

SIZE = 12


class Bigram(keras.layers.Layer):
    """Predicts an id from the one before it."""

    def __init__(self, dropout=0.0):
        super().__init__()
        keras.utils.set_random_seed(0)
        self.rate = dropout
        self.table = self.add_weight((SIZE, 8), "glorot_uniform", name="table")
        self.hidden = self.add_weight((8, SIZE), "glorot_uniform", name="hidden")
        self.bias = self.add_weight((SIZE,), "zeros", name="bias")
        self.dropout = keras.layers.Dropout(dropout, seed=1)

    def named_weights(self):
        return {weight.name: weight for weight in self.weights}

    def is_hidden_matrix(self, name):
        return name == "hidden"

    def logits(self, batch, training):
        previous = tf.boolean_mask(batch.target, tf.sequence_mask(batch.target_lengths))
        values = tf.gather(self.table.value, previous)
        if training and self.rate:
            # Both ways to draw: from a generator's state, and from the batch's seed.
            values = self.dropout(values, training=True)
            values = tf.nn.experimental.stateless_dropout(values, self.rate, batch.seed)
        return tf.matmul(values, self.hidden.value) + self.bias.value


def random_pairs(count, seed=0, longest=6):
    random = np.random.default_rng(seed)

    def rows():
        lengths = random.integers(1, longest + 1, count)
        return [random.integers(RESERVED, SIZE, length).tolist() for length in lengths]

    return Pairs(Rows.of(rows()), Rows.of([[START, *row, END] for row in rows()]))
