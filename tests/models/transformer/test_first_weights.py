import numpy as np
import pytest

from textmill.models.transformer.architecture import EMBEDDING, Architecture
from textmill.models.transformer.first_weights import first_weights
from textmill.models.transformer.network import Transformer
from textmill.training.batches import make_batch
from textmill.training.pairs import Pairs, Rows

SOURCES = np.random.default_rng(0).integers(4, 44, (2000, 4)).tolist()
TARGETS = [[2, *(token + 40 for token in reversed(row)), 3] for row in SOURCES]
PAIRS = Pairs(Rows.of([[*row, 3] for row in SOURCES]), Rows.of(TARGETS))


def architecture_of(width):
    sizes = {"heads": 4, "feed_forward": 16, "encoder_layers": 1, "decoder_layers": 2}
    markers = {"start_id": 2, "end_id": 3, "unknown_id": 1}
    return Architecture(90, width, positions=8, embedding_scale=width**0.5, **sizes, **markers)


@pytest.mark.parametrize("width", [32, 128])
def test_a_token_starts_nearest_its_translation_and_unseen_ones_stay_apart(width):
    table = first_weights(architecture_of(width), PAIRS, seed=0)[EMBEDDING]

    assert table.shape == (90, width)
    assert np.allclose(np.linalg.norm(table, axis=1), 1, atol=1e-4)
    assert (table[4:44] @ table[44:84].T).argmax(axis=1).tolist() == list(range(40))
    assert table[88] @ table[89] < 0.95


def test_the_untrained_network_favours_the_translations_of_its_source():
    architecture = architecture_of(128)
    network = Transformer(architecture, first_weights(architecture, PAIRS, seed=0))
    logits = network.logits(make_batch(PAIRS, np.arange(100)), training=False).numpy()

    first_words = logits[::5, 44:84].argmax(axis=1) + 44
    assert np.mean([word in row for word, row in zip(first_words, TARGETS, strict=False)]) > 0.9
