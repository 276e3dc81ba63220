import numpy as np
import pytest
from support.networks import SIZE, random_pairs

from textmill.models.recurrent.lstm import Lstm, Packing, State
from textmill.models.recurrent.networks import RepeatVector, TeacherForced
from textmill.models.recurrent.settings import LstmTraining, RepeatLstmTraining
from textmill.training.backend import keras, tf
from textmill.training.batches import make_batch

PAIRS, SMALL = random_pairs(5), {"units": 6, "embedding": 4}


@pytest.fixture(params=["lstm", "attention", "repeat_lstm"])
def network(request):
    keras.utils.set_random_seed(0)
    if request.param == "repeat_lstm":
        network = RepeatVector(RepeatLstmTraining(**SMALL), SIZE, SIZE)
    else:
        settings = LstmTraining(**SMALL, attention=request.param == "attention")
        network = TeacherForced(settings, SIZE, SIZE)
    for weight in network.weights:  # so that a wrong input shows
        weight.assign(keras.random.normal(weight.shape))
    return network


def logits(network, rows):
    batch = tf.nest.map_structure(tf.constant, make_batch(PAIRS, np.array(rows)))
    return network.logits(batch, training=False).numpy()


@pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")
@pytest.mark.parametrize("started", [False, True])
def test_the_packed_lstm_equals_the_masked_one_of_keras(started):
    random, lengths = np.random.default_rng(0), np.array([2, 5, 1, 5, 3], np.int32)
    inputs = random.normal(size=(5, 5, 3)).astype("float32")
    start = State(*tf.constant(random.normal(size=(2, 5, 4)), tf.float32)) if started else None
    ours, packing = Lstm(3, 4), Packing(tf.constant(lengths))
    states = ours.run(ours.project(packing.pack(inputs)), packing, start)

    theirs = keras.layers.LSTM(4, return_sequences=True, return_state=True)
    theirs.build(inputs.shape)
    theirs.set_weights(ours.get_weights())
    outputs, *last = theirs(inputs, mask=packing.real, initial_state=start and list(start))
    expected = outputs.numpy()[packing.real.numpy()]
    np.testing.assert_allclose(packing.row_after_row(states.hidden), expected, atol=1e-6)
    np.testing.assert_allclose([packing.last(part) for part in states], last, atol=1e-6)


def test_a_rows_scores_do_not_depend_on_the_rest_of_the_batch(network):
    alone = np.concatenate([logits(network, [row]) for row in range(5)])
    np.testing.assert_allclose(logits(network, range(5)), alone, atol=1e-4)


def test_decoding_step_by_step_gives_the_scores_of_training(network):
    batch = make_batch(PAIRS, np.arange(5))
    carried, steps = network.start(batch.source, batch.source_lengths), []
    for previous in batch.target.T:
        chances, carried = network.advance(previous, carried)
        steps.append(chances)
    real = np.arange(len(steps)) < batch.target_lengths[:, None]
    expected = tf.nn.log_softmax(logits(network, range(5)))
    np.testing.assert_allclose(np.stack(steps, axis=1)[real], expected, atol=1e-4)


def test_every_weight_has_its_own_name(network):
    assert len(network.named_weights()) == len(network.weights)
