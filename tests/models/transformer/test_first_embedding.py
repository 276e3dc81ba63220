import numpy as np
import pytest

from textmill.models.transformer.first_embedding import first_embedding
from textmill.training.pairs import Pairs, Rows


@pytest.mark.parametrize("width", [32, 128])
def test_a_token_starts_nearest_its_translation_and_unseen_ones_stay_apart(width):
    random = np.random.default_rng(0)
    sources = random.integers(4, 44, (2000, 4)).tolist()
    targets = [[2, *(token + 40 for token in reversed(row)), 3] for row in sources]
    pairs = Pairs(Rows.of([[*row, 3] for row in sources]), Rows.of(targets))
    table = first_embedding(pairs, random.standard_normal((90, width), np.float32) * width**-0.5)

    assert table.shape == (90, width)
    assert np.allclose(np.linalg.norm(table, axis=1), 1, atol=1e-4)
    assert (table[4:44] @ table[44:84].T).argmax(axis=1).tolist() == list(range(40))
    assert table[88] @ table[89] < 0.95
