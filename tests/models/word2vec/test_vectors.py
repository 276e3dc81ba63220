import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from support.topics import TOPICS, train_vectors

from textmill.errors import UserError
from textmill.models.model import open_model
from textmill.models.word2vec.export import export_vectors
from textmill.text.words import words


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return open_model(train_vectors(tmp_path_factory.mktemp("vectors"))[0].path)


@pytest.fixture(scope="module")
def vectors(model):
    return model.vectors


@pytest.fixture(scope="module")
def gensim(vectors):
    peer = KeyedVectors(vectors.array.shape[1])
    peer.add_vectors(list(vectors.words), vectors.array)
    return peer


def assert_same(ours, theirs):
    assert [near.word for near in ours] == [word for word, _ in theirs]
    assert [near.similarity for near in ours] == pytest.approx([n for _, n in theirs], abs=1e-5)


def test_neighbours_are_gensims(vectors, gensim):
    assert_same(vectors.similar("Apple"), gensim.most_similar("apple", topn=7))
    assert_same(vectors.similar("apple tram", 3), gensim.most_similar(["apple", "tram"], topn=3))


def test_analogies_are_gensims(vectors, gensim):
    expected = gensim.most_similar(["tram", "pear"], ["apple"], topn=5)
    assert_same(vectors.analogy("apple", "tram", "pear", 5), expected)


def test_a_word_is_never_its_own_neighbour(vectors):
    everything = [near.word for near in vectors.similar("oboe", 1000)]
    assert sorted(everything) == sorted(set(vectors.words) - {"oboe"})


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("aple", "'aple' is not in the vocabulary. Close spellings: apple"),
        ("pear violn", "Close spellings: violin"),
        ("zzz qqq", "No word is spelled like it"),
        ("?!", "holds no word"),
    ],
)
def test_unknown_words_get_close_spellings(vectors, query, message):
    for ask in (vectors.similar, vectors.__getitem__, lambda q: vectors.analogy("bus", "tram", q)):
        with pytest.raises(UserError, match=message):
            ask(query)


def test_predict_stays_aligned_past_unknown_words(model, caplog):
    outputs = model.predict(["aple", "APPLE!", "", "...", "bus qqq", "zzz"])
    assert [outputs[line] for line in (0, 2, 3, 5)] == ["", "", "...", ""]
    assert set(outputs[1].split()) == set(TOPICS[0]) - {"apple"}
    assert set(outputs[4].split()) == set(TOPICS[1]) - {"bus"}
    assert "Close spellings: apple" in caplog.text


def test_the_array_has_a_row_for_each_word(vectors):
    assert vectors.array.shape == (len(vectors), 12) == (32, 12)
    assert np.array_equal(vectors["KÖLN"], vectors.array[vectors.words.index("köln")])
    assert "Köln" in vectors
    assert "bonn" not in vectors


def test_the_keras_layer_fits_text_vectorization(vectors):
    import keras

    assert np.array_equal(vectors.embedding_layer()(np.arange(len(vectors))), vectors.array)
    ids = keras.layers.TextVectorization(vocabulary=vectors.words)(["tram bonn", "oboe"])
    layer = vectors.embedding_layer(reserved=2)
    expected = [[vectors["tram"], np.zeros(12)], [vectors["oboe"], np.zeros(12)]]
    assert np.array_equal(layer(ids), expected)
    assert np.array(layer.compute_mask(ids)).tolist() == [[True, True], [True, False]]
    assert not layer.trainable_weights


@given(st.text(), st.booleans(), st.sampled_from([".txt", ".bin"]))
def test_gensim_loads_any_exported_vocabulary(tmp_path_factory, text, segmented, suffix):
    vocabulary = list(dict.fromkeys([*words(text, segmented), *TOPICS[3], "nan"]))
    array = np.random.default_rng(0).normal(size=(len(vocabulary), 3)).astype(np.float32)
    array[0] = np.frombuffer(b"\n \n \n\n\n\n    ", np.float32)
    file = tmp_path_factory.mktemp("export") / f"vectors{suffix}"
    export_vectors(vocabulary, array, file, overwrite=False)
    loaded = KeyedVectors.load_word2vec_format(file, binary=suffix == ".bin")
    assert loaded.index_to_key == vocabulary
    assert np.array_equal(loaded.vectors, array)
