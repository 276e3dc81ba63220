import numpy as np
import pytest

from textmill.models.word2vec.corpus import END
from textmill.models.word2vec.sampling import Sampler
from textmill.models.word2vec.settings import TrainSettings

COUNTS = np.array([90_000, 9_000, 990, 10])


def draw(**settings):
    pieces = np.tile(np.array([0, 1, 2, 3, END], np.int32), (20_000, 1))
    return Sampler(COUNTS, TrainSettings(**settings)).draw(pieces, np.random.default_rng(0))


@pytest.mark.parametrize("negatives", [1, 30])
def test_negatives_follow_the_counts_to_the_power_three_quarters(negatives):
    drawn = draw(negatives=negatives).negatives
    assert drawn.shape[1] == negatives
    shares = np.bincount(drawn.ravel()) / drawn.size
    np.testing.assert_allclose(shares, COUNTS**0.75 / (COUNTS**0.75).sum(), rtol=0.03, atol=4e-4)


def test_subsampling_thins_frequent_words_only():
    words = draw(subsample=0.01).words
    kept = np.bincount(words[words != END]) / 20_000
    np.testing.assert_allclose(kept, [(1 / 90) ** 0.5 + 1 / 90, 1 / 3 + 1 / 9, 1, 1], atol=0.01)
    assert (words == END).sum() == 3 * 20_000


def test_no_subsampling_keeps_every_word():
    assert (draw(subsample=0).words != END).sum() == 4 * 20_000


def test_each_reach_up_to_the_window_is_as_likely():
    reaches = draw(window=4).reaches
    np.testing.assert_allclose(np.bincount(reaches) / len(reaches), [0, *[0.25] * 4], atol=0.01)
