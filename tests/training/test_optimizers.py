import numpy as np
import pytest

from textmill.training import optimizers
from textmill.training.backend import keras, tf
from textmill.training.optimizers import Optimizer, learning_rate
from textmill.training.settings import LoopSettings


def after_three_updates(shapes, apply):
    random = np.random.default_rng(0)
    weights = [keras.Variable(random.normal(size=shape), dtype="float32") for shape in shapes]
    for step in (1.0, 2.0, 3.0):
        gradients = [tf.constant(random.normal(size=shape), tf.float32) for shape in shapes]
        apply(weights, gradients, step)
    return np.concatenate([weight.numpy().ravel() for weight in weights])


class KerasMuon(keras.optimizers.Muon):
    """With our polynomials, which are held to the exact decomposition below."""

    def zeropower_via_newtonschulz5(self, x, steps):
        if x.shape[0] > x.shape[1]:
            return tf.transpose(self.zeropower_via_newtonschulz5(tf.transpose(x), steps))
        return optimizers.orthogonalized(x[None])[0]


def ours(**values):
    made = []

    def apply(weights, gradients, step):
        named = {str(number): weight.value for number, weight in enumerate(weights)}
        made[:] = made or [Optimizer(named, lambda name: True, LoopSettings(**values))]
        made[0].apply(dict(zip(named, gradients, strict=True)), tf.constant(0.1), tf.constant(step))

    return apply


@pytest.mark.parametrize(
    ("values", "peer"),
    [
        ({"optimizer": "adam", "weight_decay": 0.5}, lambda: keras.optimizers.Adam(0.1)),
        (
            {"optimizer": "adamw", "weight_decay": 0.5},
            lambda: keras.optimizers.AdamW(0.1, weight_decay=0.5),
        ),
        ({"optimizer": "rmsprop"}, lambda: keras.optimizers.RMSprop(0.1)),
        (
            {"optimizer": "rmsprop", "clip_norm": 0.001},
            lambda: keras.optimizers.RMSprop(0.1, global_clipnorm=0.001),
        ),
        (
            {"optimizer": "muon", "weight_decay": 0.5},
            lambda: KerasMuon(0.1, momentum=0.9, weight_decay=0.5),
        ),
    ],
)
def test_updates_equal_those_of_keras(values, peer, monkeypatch):
    monkeypatch.setattr(optimizers, "fastest_precision", lambda: "float32")
    shapes, theirs = [(4, 6), (6, 4), (5, 5), (4, 6)], peer()
    expected = after_three_updates(shapes, lambda w, g, step: theirs.apply(g, w))
    np.testing.assert_allclose(after_three_updates(shapes, ours(**values)), expected, atol=2e-4)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_newton_schulz_keeps_directions_and_evens_singular_values(monkeypatch, precision):
    monkeypatch.setattr(optimizers, "fastest_precision", lambda: precision)
    matrices = np.random.default_rng(0).normal(size=(3, 16, 32)) * [[[1e-6]], [[1]], [[1e3]]]
    result = optimizers.orthogonalized(tf.constant(matrices, tf.float32)).numpy()
    values = np.linalg.svdvals(result)
    assert 0.6 < values.min() < values.max() < 1.25
    left, _, right = np.linalg.svd(matrices, full_matrices=False)
    exact = left @ right
    assert (result * exact).sum() > 0.98 * np.linalg.norm(result) * np.linalg.norm(exact)


def test_vectors_do_not_decay():
    decayed = after_three_updates([(4,)], ours(optimizer="adamw", weight_decay=0.5))
    np.testing.assert_array_equal(decayed, after_three_updates([(4,)], ours(optimizer="adam")))


def test_the_rate_rises_stays_and_falls():
    settings = LoopSettings(learning_rate=1, warmup_steps=2, decay_share=0.5)
    rates = [learning_rate(settings, step, 8) for step in range(1, 9)]
    assert rates == [0.5, 1, 1, 1, 1, 0.75, 0.5, 0.25]
    level = LoopSettings(learning_rate=1, warmup_steps=0, decay_share=0)
    assert {learning_rate(level, step, 8) for step in range(1, 9)} == {1}
