"""The Keras network against CTranslate2, and its written-out gradients against measured slopes."""

import numpy as np
import pytest

from textmill.models.folder import Description, ModelFolder
from textmill.models.transformer.architecture import Architecture
from textmill.models.transformer.network import Transformer
from textmill.models.transformer.operations import Noise
from textmill.models.transformer.search import Request, Search, SearchOptions, open_translator
from textmill.text.clean import CleaningRules
from textmill.training.backend import tf
from textmill.training.batches import make_batch
from textmill.training.pairs import Pairs, Rows

START, END, VOCABULARY, POSITIONS = 2, 3, 30, 40
LAYOUTS = {
    "pre-norm": {"embedding_scale": 4.0},
    "bart": {"embedding_scale": 1.0, "post_norm": True, "activation": "gelu"},
}

_random = np.random.default_rng(0)
# Nine rows and these lengths make the network round up its rows, columns and tokens.
SOURCES = [[*_random.integers(4, 30, n).tolist(), END] for n in (1, 18, 7, 7, 3, 0, 12, 7, 5)]
TARGETS = [_random.integers(4, 30, n).tolist() for n in (4, 1, 16, 2, 9, 3, 3, 6, 1)]
PAIRS = Pairs(Rows.of(SOURCES), Rows.of([[START, *target, END] for target in TARGETS]))
BATCH = make_batch(PAIRS, np.arange(len(SOURCES)))


@pytest.fixture(scope="module", params=LAYOUTS)
def folder(request, tmp_path_factory):
    architecture = Architecture(
        vocabulary=VOCABULARY,
        width=16,
        heads=2,
        feed_forward=24,
        encoder_layers=1,
        decoder_layers=2,
        positions=POSITIONS,
        start_id=START,
        end_id=END,
        unknown_id=1,
        **LAYOUTS[request.param],
    )
    random = np.random.default_rng(1)
    weights = {
        name: array + 0.2 * random.standard_normal(array.shape, np.float32)
        for name, array in architecture.initial_weights(0).items()
    }
    description = Description(
        task="translate",
        kind="transformer",
        cleaning=CleaningRules(),
        tokenize={},
        train={},
        architecture=architecture.as_json(),
        data_digest="",
    )
    folder = ModelFolder(tmp_path_factory.mktemp("model"))
    folder.write(description, tmp_path_factory.mktemp("tokenizer"), weights)
    return folder


def network_of(folder, **options):
    return Transformer(Architecture.read(folder.manifest.architecture), folder.weights(), **options)


def label_scores(network, batch, training=False):
    logits = tf.cast(network.logits(batch, training), tf.float32)
    return tf.gather(tf.nn.log_softmax(logits), batch.labels, batch_dims=1)


def as_text(rows):
    return [list(map(str, row)) for row in rows]


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("int8", 0.2)])
def test_ctranslate2_gives_the_scores_of_keras(folder, precision, tolerance):
    results = open_translator(folder, precision).score_batch(as_text(SOURCES), as_text(TARGETS))
    scores = np.concatenate([result.log_probs for result in results])
    np.testing.assert_allclose(scores, label_scores(network_of(folder), BATCH), atol=tolerance)


def test_a_rows_scores_do_not_depend_on_its_batch(folder):
    network = network_of(folder)
    alone = [label_scores(network, make_batch(PAIRS, np.array([row]))) for row in range(3)]
    together = label_scores(network, BATCH)[: sum(map(len, alone))]
    np.testing.assert_allclose(np.concatenate(alone), together, atol=1e-4)


def test_gradients_are_the_slopes_of_the_loss(folder):
    network = network_of(folder, dropout=0.2, token_dropout=0.1)
    loss = tf.function(lambda: tf.reduce_mean(label_scores(network, BATCH, training=True)))
    weights = network.named_weights()
    with tf.GradientTape() as tape:
        value = tf.reduce_mean(label_scores(network, BATCH, training=True))
    step = 3e-3
    for name, gradient in tape.gradient(value, weights).items():
        start, slope = weights[name].numpy(), np.linalg.norm(gradient)
        ends = []
        for sign in (1, -1, 0):
            weights[name].assign(start + sign * step * gradient / slope)
            ends.append(float(loss()))
        assert (ends[0] - ends[1]) / (2 * step) == pytest.approx(slope, rel=0.02, abs=3e-4), name


def test_bfloat16_is_for_training_only_and_stays_close(folder):
    exact, fast = label_scores(network_of(folder), BATCH), network_of(folder, precision="bfloat16")
    np.testing.assert_array_equal(label_scores(fast, BATCH), exact)
    np.testing.assert_allclose(label_scores(fast, BATCH, training=True), exact, atol=0.2)


def test_dropout_keeps_the_mean_and_differs_between_uses():
    drop, ones = Noise(0.25, 0, 64, tf.constant([1, 7])).drop_values, tf.ones([500, 64])
    first, second = drop(ones).numpy(), drop(ones).numpy()
    assert (first == 0).mean() == pytest.approx(0.25, abs=0.02)
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert ((first == 0) & (second == 0)).mean() == pytest.approx(0.25**2, abs=0.01)


def test_beam_1_follows_the_best_token_of_keras(folder):
    search = Search(folder, "float32", SearchOptions(1, 1.0, 0))
    [result] = search([Request(SOURCES[1], 0, 6)])
    written = [START, *result.ids, END]
    batch = make_batch(Pairs(Rows.of([SOURCES[1]]), Rows.of([written])), np.array([0]))
    best = np.argmax(network_of(folder).logits(batch, training=False), axis=1).tolist()
    assert best[:-1] == result.ids
    assert best[-1] == END or not result.finished


def test_each_source_keeps_its_own_limits_within_the_position_table(folder):
    search = Search(folder, "float32", SearchOptions(2, 1.0, 0, prefix=(5,), never=(6, 7)))
    results = search([Request(SOURCES[2], length, length) for length in (3, 9, 4000)])
    assert [len(result.ids) for result in results] == [3, 9, POSITIONS - 2]
    assert not {6, 7} & {token for result in results for token in result.ids}


def test_an_output_does_not_depend_on_its_batch(folder):
    search = Search(folder, "int8", SearchOptions(4, 1.0, 2))
    requests = [Request(source, 5, 20) for source in SOURCES]
    assert search(requests) == [search([request])[0] for request in requests]
