"""The traced computations: one update, and the loss of one batch."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import add

import numpy as np

from textmill.training.backend import tf
from textmill.training.batches import split_batch
from textmill.training.checkpoints import Arrays
from textmill.training.network import Batch, Network, Tensor
from textmill.training.optimizers import Optimizer, Tensors
from textmill.training.settings import LoopSettings
from textmill.training.weights import assign_variables, read_variables

_IDS, _LIST = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None], tf.int32)
_BATCH = Batch(_IDS, _LIST, _IDS, _LIST, _LIST, tf.TensorSpec([2], tf.int32))
_NUMBER = tf.TensorSpec([], tf.float32)

Shards = list[tuple[Batch, Tensor]]  # each with the weight of one of its labels


class Stepper:
    """Gradients are shares of one sum, so those of several batches or replicas simply add up.

    `combine` turns this replica's accumulated gradients into those of all replicas.
    """

    def __init__(
        self, network: Network, settings: LoopSettings, combine: Callable[[Tensors], Tensors] = dict
    ) -> None:
        self._combine = combine
        self._network, self._smoothing = network, settings.label_smoothing
        named = network.named_weights()
        self._weights = {name: weight.value for name, weight in named.items() if weight.trainable}
        self._optimizer = Optimizer(self._weights, network.is_hidden_matrix, settings)
        self._sums = {
            name: tf.Variable(tf.zeros_like(weight), trainable=False)
            for name, weight in self._weights.items()
            if settings.accumulate > 1
        }
        self._shards = settings.shards
        shards = [(_BATCH, _NUMBER)] * settings.shards
        self._shard_gradients = _traced(self._gradients, _BATCH, _NUMBER)
        self._learn = _traced(self._learn_graph, shards, _NUMBER, _NUMBER)
        self._accumulate = _traced(self._accumulate_graph, shards)
        self._apply_sums = _traced(self._apply_sums_graph, _NUMBER, _NUMBER)
        self._loss = _traced(self._loss_graph, _BATCH)

    def weights(self) -> Arrays:
        return read_variables(self._network.named_weights())

    def state(self) -> Arrays:
        return read_variables(self._variables())

    def restore(self, arrays: Arrays) -> None:
        assign_variables(self._variables(), arrays)

    def update(
        self, batches: Sequence[Batch], rate: float, step: int, tokens: int | None = None
    ) -> float:
        """`tokens` counts the labels of the whole update, if other replicas have some of them."""
        share = np.float32(1 / (tokens or sum(len(batch.labels) for batch in batches)))
        schedule = np.float32(rate), np.float32(step)
        if not self._sums:
            [batch] = batches
            return float(self._learn(self._sharded(batch, share), *schedule))
        loss = sum(float(self._accumulate(self._sharded(batch, share))) for batch in batches)
        self._apply_sums(*schedule)
        return loss

    def loss(self, batches: Iterable[Batch]) -> float:
        with ThreadPoolExecutor(self._shards) as pool:
            return sum(map(float, pool.map(self._loss, batches)))

    def _sharded(self, batch: Batch, share: Tensor) -> Shards:
        """Where a batch has too few rows, its first part is run again and counts for nothing."""
        parts = split_batch(batch, self._shards)
        idle = [(parts[0], np.float32(0))] * (self._shards - len(parts))
        return [(part, share) for part in parts] + idle

    def _variables(self) -> Tensors:
        network = {f"network/{n}": variable for n, variable in enumerate(self._network.variables)}
        return network | self._optimizer.state

    def _learn_graph(self, shards: Shards, rate: Tensor, step: Tensor) -> Tensor:
        loss, gradients = self._summed_gradients(shards)
        self._optimizer.apply(gradients, rate, step)
        return loss

    def _accumulate_graph(self, shards: Shards) -> Tensor:
        loss, gradients = self._summed_gradients(shards)
        for name, total in self._sums.items():
            total.assign_add(gradients[name], read_value=False)
        return loss

    def _apply_sums_graph(self, rate: Tensor, step: Tensor) -> None:
        own = {name: total.read_value() for name, total in self._sums.items()}
        self._optimizer.apply(self._combine(own), rate, step)
        for total in self._sums.values():
            total.assign(tf.zeros_like(total), read_value=False)

    def _loss_graph(self, batch: Batch) -> Tensor:
        logits = tf.cast(self._network.logits(batch, training=False), tf.float32)
        return _summed_loss(tf.gather_nd(tf.nn.softmax(logits), _places(batch.labels)))

    def _summed_gradients(self, shards: Shards) -> tuple[Tensor, Tensors]:
        """A small network's operations are too brief to share among cores. Whole shards are not."""
        results = [self._shard_gradients(*shard) for shard in shards]
        total: tuple[Tensor, Tensors] = tf.nest.map_structure(
            lambda *terms: reduce(add, terms), *results
        )
        return total

    def _gradients(self, batch: Batch, share: Tensor) -> tuple[Tensor, Tensors]:
        logits = self._network.logits(batch, training=True)  # perhaps bfloat16
        chances, places = tf.nn.softmax(logits), _places(batch.labels)  # [tokens, vocabulary]
        right = tf.cast(tf.gather_nd(chances, places), tf.float32)
        # Cross-entropy's slope is the chances less the smoothed labels. Written out, it takes
        # few passes over the largest array of the step, each of them in place.
        missed = tf.cast(right - (1 - self._smoothing), logits.dtype)
        slope = tf.tensor_scatter_nd_update(chances, places, missed)
        if self._smoothing:
            size = tf.cast(tf.shape(logits)[1], tf.float32)
            slope -= tf.cast(self._smoothing / size, logits.dtype)
        slope *= tf.cast(share, logits.dtype)
        gradients = tf.gradients(
            logits,
            list(self._weights.values()),
            slope,
            aggregation_method=tf.AggregationMethod.EXPERIMENTAL_TREE,  # sums of two: see backend
            unconnected_gradients=tf.UnconnectedGradients.ZERO,
        )
        dense = map(tf.convert_to_tensor, gradients)
        return _summed_loss(right) * tf.sign(share), dict(zip(self._weights, dense, strict=True))


def _traced(function: object, *signature: object) -> Tensor:
    return tf.function(function, input_signature=signature, autograph=False)


def _places(labels: Tensor) -> Tensor:
    return tf.stack([tf.range(tf.size(labels)), labels], axis=1)


def _summed_loss(chances_of_labels: Tensor) -> Tensor:
    return -tf.reduce_sum(tf.math.log(chances_of_labels + 1e-37))
