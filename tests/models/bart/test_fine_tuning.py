import shutil

import pytest
from support.bart import write_tiny_bart
from support.library import train_model, write_splits

from textmill.errors import UserError
from textmill.models.model import open_model
from textmill.models.seq2seq.encoding import read_pairs

PAIRS = [
    ("The cat sat on the mat and looked at the dog.", "A cat looked."),
    ("zzz zzz zzz zzz zzz zzz zzz zzz", "Sleep!"),
    ("1 + 1 = 2, 2 + 2 = 4, 4 + 4 = 8", "Sums."),
]


def tune(folder, pairs, valid, tokenize=None, **train):
    splits = write_splits(folder / "splits", pairs, valid)
    start = write_tiny_bart(folder / "tiny")
    tokenize = {"pretrained": str(start), "source_tokens": 64, "target_tokens": 32} | (
        tokenize or {}
    )
    return train_model(folder, "bart", "summarize", splits, tokenize, train)


def test_the_first_loss_is_that_of_transformers_on_a_fraction_of_the_rows(tmp_path):
    _, trained = tune(tmp_path, PAIRS * 4, PAIRS, {"fraction": 0.25}, epochs=1)
    assert len(read_pairs(tmp_path / "ids", "train")) == 3
    assert trained.history[0].val_loss == pytest.approx(5.539176, abs=1e-4)  # of the first pair


def test_it_learns_and_the_result_stands_alone(tmp_path):
    train = {"epochs": 100, "learning_rate": 0.02, "dropout": 0, "patience": None}
    model, trained = tune(tmp_path, PAIRS, PAIRS, batch_rows=2, accumulate=2, **train)
    shutil.rmtree(tmp_path / "tiny")
    sources, targets = zip(*PAIRS, strict=True)
    assert trained.history[-1].val_loss < 0.1 * trained.history[0].val_loss
    assert open_model(model.path, {"no_repeat_ngram": 0}).predict(sources) == list(targets)


def test_a_limit_beyond_the_window_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"tokenize\.source_tokens cannot be 65.*at most 64"):
        tune(tmp_path, PAIRS, PAIRS, {"source_tokens": 65})
