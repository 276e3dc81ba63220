"""What a Keras 3 network offers the training loop."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

Tensor = Any  # TensorFlow's, or a NumPy array on its way there
Variable = Any  # a `keras.Variable`


class Batch(NamedTuple):
    """Ids as int32, with their markers. What lies past a row's length is 0 and means nothing."""

    source: Tensor  # [rows, source positions]
    source_lengths: Tensor  # [rows]
    target: Tensor  # [rows, target positions]: what the decoder reads, from its start marker on
    target_lengths: Tensor  # [rows]
    labels: Tensor  # [tokens]: the id that follows each real position of `target`, row after row
    seed: Tensor  # [2]: for stateless dropout; no two batches of a run have the same


class Network(Protocol):
    """A built `keras.layers.Layer`. Its graph is traced without AutoGraph."""

    @property
    def variables(self) -> Sequence[Variable]:
        """Keras's own list. It has the states of seed generators, so checkpoints keep those."""

    def named_weights(self) -> dict[str, Variable]:
        """Every weight, by its name in the model folder. The trainable ones are trained."""

    def is_hidden_matrix(self, name: str) -> bool:
        """Whether Muon may update this weight: it is 2-D, and no embedding or output table."""

    def logits(self, batch: Batch, training: bool) -> Tensor:
        """[tokens, vocabulary]: a row for each of `batch.labels`."""
