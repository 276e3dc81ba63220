import numpy as np
import pytest
from support.networks import SIZE, Bigram, random_pairs

from textmill.training.backend import keras, tf
from textmill.training.batches import make_batch
from textmill.training.settings import LoopSettings
from textmill.training.step import Stepper

PAIRS = random_pairs(12)


@pytest.mark.parametrize("shards", [1, 5, 14])
def test_a_step_follows_the_smoothed_cross_entropy_of_keras(shards):
    batch, reference = make_batch(PAIRS, np.arange(12)), Bigram()
    labels = tf.one_hot(batch.labels, SIZE)
    with tf.GradientTape() as tape:
        logits = reference.logits(batch, training=False)
        smoothed = keras.losses.CategoricalCrossentropy(True, label_smoothing=0.2)(labels, logits)
    expected = tape.gradient(smoothed, reference.hidden)

    stepper = Stepper(Bigram(), LoopSettings(optimizer="adam", label_smoothing=0.2, shards=shards))
    plain = keras.losses.CategoricalCrossentropy(True, reduction="sum")(labels, logits)
    assert stepper.loss([batch]) == pytest.approx(float(plain), rel=1e-5)
    assert stepper.update([batch], 0.1, 1) == pytest.approx(float(plain), rel=1e-5)
    np.testing.assert_allclose(stepper.state()["mean/hidden"] / 0.1, expected, atol=1e-6)


def test_accumulated_batches_make_the_update_of_one_large_batch():
    def trained(groups):
        network = Bigram()
        stepper = Stepper(network, LoopSettings(optimizer="adam", accumulate=len(groups)))
        for step in (1, 2):
            stepper.update([make_batch(PAIRS, rows) for rows in groups], 0.1, step)
        return network.hidden.numpy()

    rows = np.arange(12)
    np.testing.assert_allclose(trained([rows[:2], rows[2:]]), trained([rows]), atol=1e-4)
