import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.topics import text_splits

from textmill.errors import UserError
from textmill.models.kind import TokenizeJob
from textmill.models.word2vec import encoding
from textmill.models.word2vec.corpus import END, Corpus
from textmill.models.word2vec.settings import VocabularySettings
from textmill.models.word2vec.vocabulary import Vocabulary
from textmill.text.words import words


def encode(folder, train, valid=("x",), **settings):
    """The vocabulary, the training ids spelled out with | after each text, and the figures."""
    settings = VocabularySettings(**{"min_count": 1, **settings})
    splits = text_splits(folder, train, valid, ["tested"])
    figures = encoding.encode_splits(TokenizeJob("embed", splits, settings, *[folder] * 3))
    vocabulary, corpus = Vocabulary.read(folder), Corpus(folder / "train.int32")
    ids = corpus.read(np.arange(len(corpus))).ravel()
    spelled = " ".join("|" if n == END else vocabulary.words[n] for n in ids)
    return vocabulary, spelled.rstrip(" |"), figures


def test_the_vocabulary_comes_from_training_rows_by_frequency(tmp_path):
    train = ["The cat, the DOG.", "A dog-sled;\nthe end"]
    vocabulary, text, figures = encode(tmp_path, train, ["the new cat dog"], min_count=2)
    assert (vocabulary.words, vocabulary.counts) == (["the", "dog"], [3, 2])
    assert text == "the the dog | dog the"
    assert figures == {"vocabulary": 2, "train_words": 5, "unknown_rate": 0.5}


def test_a_size_limit_keeps_the_most_frequent(tmp_path):
    assert encode(tmp_path, ["d c c b b a"], vocabulary=3)[0].words == ["b", "c", "a"]


def test_stop_words_are_left_out_and_are_not_unknown(tmp_path):
    (tmp_path / "stop.txt").write_text("The\nof\nnot\nunused\n")
    _, text, figures = encode(tmp_path, ["not the end of it"], ["the end"], stop_words="stop.txt")
    assert text == "not end it"
    assert figures["unknown_rate"] == 0


@pytest.mark.parametrize(
    ("line", "settings", "expected"),
    [
        ("我们 喜欢 北京 。", {}, "我们 喜欢 北京"),
        ("我们很喜欢北京的春天。", {}, "我 们 很 喜 欢 北 京 的 春 天"),
        ("我们 喜欢", {"segmented": False}, "我 们 喜 欢"),
    ],
)
def test_words_that_the_user_has_spaced_stay_whole(tmp_path, line, settings, expected):
    assert encode(tmp_path, [line], **settings)[1] == expected


def test_too_few_words_name_the_parameter(tmp_path):
    with pytest.raises(UserError, match=r"lower tokenize\.min_count"):
        encode(tmp_path, ["each word once"], min_count=5)


@given(st.lists(st.text("aB 'é\n\t\x1e\xa0.中", max_size=20), max_size=8), st.integers(1, 40))
def test_ids_spell_each_texts_words_however_they_are_batched(tmp_path_factory, lines, size):
    lines = [*lines, "last words"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "_BATCH_BYTES", 4 * size)
        text = encode(tmp_path_factory.mktemp("ids"), lines, segmented=False)[1]
    assert [part.split() for part in text.split("|")] == [words(line) for line in lines]
