import math
import os
import tracemalloc

import pytest
from support.topics import TOPICS, text_splits, topic_lines, train_vectors

from textmill.data.profile import Profile, SideProfile
from textmill.errors import UserError
from textmill.models.model import open_model
from textmill.models.word2vec.kind import WORD2VEC
from textmill.training.checkpoints import Checkpoints


def assert_topics_are_learned(model):
    vectors = open_model(model.path).vectors
    for topic in TOPICS:
        assert {near.word for near in vectors.similar(topic[0])} == set(topic[1:])


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("threads", [1, 2, 16])
def test_words_of_a_topic_become_neighbours(tmp_path, architecture, threads):
    model, trained = train_vectors(tmp_path, architecture=architecture, threads=threads)
    assert_topics_are_learned(model)
    assert [epoch.epoch for epoch in trained.history] == [1, 2, 3, 4]
    last = trained.history[-1]
    assert last.val_loss < 0.6 * 6 * math.log(2)
    assert last.loss == pytest.approx(last.val_loss, abs=0.15)


def test_the_seed_alone_decides_the_bytes(tmp_path):
    def weights(name, seed):
        model, _ = train_vectors(tmp_path / name, threads=3, subsample=0.01, seed=seed)
        return model.weights_file.read_bytes()

    assert weights("first", 1) == weights("again", 1) != weights("other", 2)


@pytest.mark.parametrize("stop", [2, 4])
def test_an_interrupted_run_resumes_to_the_same_bytes(tmp_path, stop):
    def interrupt(epoch):
        if epoch.epoch == stop:
            raise KeyboardInterrupt

    whole, expected = train_vectors(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train_vectors(tmp_path, on_epoch=interrupt)
    redone = []
    resumed, trained = train_vectors(tmp_path, on_epoch=redone.append)
    assert redone == expected.history[stop:]
    assert trained.history == expected.history
    assert resumed.weights_file.read_bytes() == whole.weights_file.read_bytes()


def test_the_epoch_with_the_lowest_val_loss_has_a_checkpoint(tmp_path):
    _, trained = train_vectors(tmp_path)
    best = min(trained.history, key=lambda epoch: epoch.val_loss)
    assert Checkpoints(tmp_path / "checkpoints").improved(best).keys() == {"input", "output"}


def test_all_of_a_line_of_50000_words_is_trained_on(tmp_path):
    # Each topic has one quarter of the line, so the last is learned only if the end is read.
    quarters = [" ".join(topic_lines(1250, topics=[topic])) for topic in TOPICS]
    splits = text_splits(tmp_path, [" ".join(quarters)])
    model, _ = train_vectors(tmp_path, splits)
    assert sum(open_model(model.path).vectors.vocabulary.counts) == 50_000
    assert_topics_are_learned(model)


def test_memory_does_not_follow_the_corpus(tmp_path):
    def peak(rows):
        folder = tmp_path / str(rows)
        splits = text_splits(folder, [" ".join(topic_lines(100))] * rows)
        train_vectors(folder, splits, epochs=1, window=1, negatives=1)
        (folder / "checkpoints" / "latest.safetensors").unlink()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(WORD2VEC, "tokenize", lambda job: {})
            tracemalloc.start()
            train_vectors(folder, splits, epochs=1, window=1, negatives=1)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return most

    assert peak(4000) < peak(1000) + 2**21  # the ids alone grow by 12 MB


@pytest.mark.parametrize(
    ("lines", "settings", "message"),
    [
        (["one", "word", "a", "line"], {}, "nothing to learn"),
        (None, {"learning_rate": 1, "negatives": 100, "window": 100}, "train.learning_rate"),
    ],
)
def test_training_that_cannot_work_is_refused(tmp_path, lines, settings, message):
    with pytest.raises(UserError, match=message):
        train_vectors(tmp_path, text_splits(tmp_path, lines), **settings)


def test_validation_rows_of_unknown_words_have_the_untrained_loss(tmp_path):
    _, trained = train_vectors(tmp_path, text_splits(tmp_path, valid=["never seen"]))
    assert trained.history[-1].val_loss == pytest.approx(6 * math.log(2))


def suggested(rows):
    side = SideProfile(mean_words=10, p99_words=10, mean_characters=60, script="Latin")
    return WORD2VEC.suggest("embed", Profile(rows=rows, source=side, target=None))


def test_suggestions_learn_from_a_page_of_text(tmp_path):
    train = {key.removeprefix("train."): value for key, value in suggested(30).items()}
    tokenize = {"min_count": train.pop("tokenize.min_count")}
    splits = text_splits(tmp_path, topic_lines(30))
    assert_topics_are_learned(train_vectors(tmp_path, splits, tokenize, **train)[0])


def test_no_more_threads_are_suggested_than_the_process_may_use(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    assert suggested(10**7)["train.threads"] == 3


def test_a_large_corpus_gets_word2vecs_usual_settings():
    usual = {"tokenize.min_count": 5, "train.epochs": 5, "train.subsample": 1e-3}
    assert usual.items() <= suggested(10**7).items()
