import os
import subprocess
import sys

import numpy as np
import pytest

from textmill.models.word2vec.corpus import END
from textmill.models.word2vec.simd import layout_of, new_table

WORDS = 9


@pytest.fixture(scope="module")
def kernel():
    from textmill.models.word2vec import kernel  # only now is the cache folder a private one

    return kernel


def random_table(dimensions):
    table = new_table(2 * WORDS, dimensions)
    size = (2 * WORDS, dimensions)
    table[:, :dimensions] = np.random.default_rng(0).normal(0, 1.5 * dimensions**-0.25, size)
    return table


def descend(kernel, table, words, reaches, negatives, cbow=False, rate=0.0):
    words = np.array([END, *words, END], np.int32)
    reaches = np.pad(np.broadcast_to(reaches, len(words) - 2), 1).astype(np.int32)
    negatives = np.broadcast_to(negatives, (len(words) - 2, np.shape(negatives)[-1]))
    negatives = np.pad(negatives, ((1, 1), (0, 0))).astype(np.int32, order="C")
    scratch = np.empty(16, np.uint32), np.empty(16, np.float32)
    sample = (words, reaches, negatives)
    return kernel.descend(table, layout_of(table), *sample, cbow, np.float32(rate), *scratch)


@pytest.mark.parametrize("dimensions", [5, 40])
@pytest.mark.parametrize("cbow", [False, True])
def test_loss_and_gradient_are_tensorflows(kernel, cbow, dimensions):
    import tensorflow as tf

    words, reaches, rate = [0, 1, 2, 0, 3], [1, 2, 2, 1, 3], 0.1
    negatives = [[4, 5], [6, 0], [2, 7], [8, 1], [4, 6]]
    table = random_table(dimensions)
    start = table.copy()

    def loss_of(weights, context, word, wrong):
        targets = [word, *(other for other in wrong if other != word)]
        hidden = tf.reduce_mean(tf.gather(weights, context), axis=0)
        logits = tf.linalg.matvec(tf.gather(weights[WORDS:], targets), hidden)
        labels = tf.one_hot(0, len(targets))
        return tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(labels, logits))

    expected, losses = start.copy(), []
    for place, (word, reach, wrong) in enumerate(zip(words, reaches, negatives, strict=True)):
        window = words[max(place - reach, 0) : place] + words[place + 1 : place + reach + 1]
        for context in [window] if cbow else [[near] for near in window]:
            losses.append(float(loss_of(tf.constant(start), context, word, wrong)))
            weights = tf.constant(expected)
            with tf.GradientTape() as tape:
                tape.watch(weights)
                loss = loss_of(weights, context, word, wrong)
            gradient = np.array(tf.convert_to_tensor(tape.gradient(loss, weights)))
            gradient[:WORDS] *= len(
                context
            )  # as in word2vec, each word takes its mean's whole step
            expected = expected - rate * gradient

    total, predictions = descend(kernel, table, words, reaches, negatives, cbow)
    assert (total, predictions) == (pytest.approx(sum(losses), rel=1e-5), len(losses))
    assert np.array_equal(table, start)
    descend(kernel, table, words, reaches, negatives, cbow, rate)
    assert np.abs(expected - start).max() > 0.1
    np.testing.assert_allclose(table, expected, atol=1e-3)
    assert not table[:, dimensions:].any()


def test_a_window_of_3_over_six_words_gives_24_pairs(kernel):
    assert descend(kernel, random_table(5), range(6), 3, [8])[1] == 24


def test_a_window_stays_inside_its_text(kernel):
    assert descend(kernel, random_table(5), [0, 1, END, 2, END, 3, 4], 5, [8])[1] == 4


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_diverged_table_is_survived_and_shows_in_the_loss(kernel, value):
    table = random_table(5)
    table[:, 0] = value
    descend(kernel, table, range(6), 3, [8], rate=0.1)
    assert not np.isfinite(descend(kernel, table, range(6), 3, [8])[0])


def test_merging_sums_different_changes_and_tempers_equal_ones(kernel):
    table, copies = new_table(3, 4), new_table(4, 3, 4)
    copies[:, 0, :4] = np.eye(4)
    copies[:, 1, 0] = 1
    copies[2, 2, 3] = 7
    kernel.merge(table, layout_of(table), copies, 0, 3)
    assert table[:, :4].tolist() == [[1, 1, 1, 1], [1.5, 0, 0, 0], [0, 0, 0, 7]]
    assert (copies == table).all()


def test_a_second_process_finds_the_kernel_in_the_cache_folder(tmp_path):
    script = (
        "from textmill.models.word2vec import kernel, simd\n"
        "kernel.merge(simd.new_table(1, 4), (0,), simd.new_table(1, 1, 4), 0, 1)\n"
        "print(len(kernel.merge.stats.cache_hits), kernel.merge.stats.cache_path)"
    )
    env = {**os.environ, "TEXTMILL_CACHE": str(tmp_path)}
    for hits in "01":
        output = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
        assert output.startswith(f"{hits} {tmp_path}")
