"""The two recurrent encoder-decoders."""

from abc import ABC, abstractmethod

from textmill.models.recurrent.lstm import Lstm, Packing, State
from textmill.models.recurrent.settings import LstmTraining, RecurrentTraining
from textmill.training.backend import keras, tf
from textmill.training.network import Batch, Tensor, Variable

Carried = tuple[Tensor, ...]  # from one decoding step to the next; each has a row an output


class Recurrent(keras.layers.Layer, ABC):  # type: ignore[misc]
    """Stacked LSTMs read the source. A subclass says how one more LSTM writes the target."""

    def __init__(
        self, settings: RecurrentTraining, sources: int, targets: int, decoder_inputs: int
    ) -> None:
        super().__init__()
        self.dropout, units = settings.dropout, settings.units
        self.source_embedding = self.add_embedding("source_embedding", sources, settings.embedding)
        widths = [settings.embedding] + [units] * (settings.layers - 1)
        self.encoder = [Lstm(width, units) for width in widths]
        self.decoder = Lstm(decoder_inputs, units)
        self.softmax = self.add_weight((units, targets), "glorot_uniform", name="softmax")
        self.softmax_bias = self.add_weight((targets,), "zeros", name="softmax_bias")

    def add_embedding(self, name: str, words: int, size: int) -> Variable:
        return self.add_weight((words, size), "random_uniform", name=name)

    def named_weights(self) -> dict[str, Variable]:
        lstms = {f"encoder.{n}": lstm for n, lstm in enumerate(self.encoder)}
        lstms["decoder"] = self.decoder
        prefixes = {id(w): f"{name}." for name, lstm in lstms.items() for w in lstm.weights}
        return {prefixes.get(id(weight), "") + weight.name: weight for weight in self.weights}

    def is_hidden_matrix(self, name: str) -> bool:
        return not any(part in name for part in ("embedding", "softmax", "bias"))

    def logits(self, batch: Batch, training: bool) -> Tensor:
        seed = batch.seed if training and self.dropout else None
        source = Packing(batch.source_lengths)
        encoded = self._encode(batch.source, source, seed)
        outputs = self._decode(encoded, source, batch.target, Packing(batch.target_lengths))
        return self._scores(self._dropped(outputs, seed, len(self.encoder)))

    def start(self, source: Tensor, lengths: Tensor) -> Carried:
        packing = Packing(tf.constant(lengths))
        return self._first_carried(self._encode(source, packing, None), packing)

    def advance(self, previous: Tensor, carried: Carried) -> tuple[Tensor, Carried]:
        """Log-probabilities [rows, vocabulary] of the id after `previous` [rows]."""
        outputs, carried = self._decode_one(previous, carried)
        return tf.nn.log_softmax(self._scores(outputs)), carried

    def _encode(self, source: Tensor, packing: Packing, seed: Tensor | None) -> State:
        first, *others = self.encoder
        states = first.run(_projected(packing.pack(source), self.source_embedding, first), packing)
        for number, lstm in enumerate(others):
            states = lstm.run(lstm.project(self._dropped(states.hidden, seed, number)), packing)
        return states

    def _scores(self, outputs: Tensor) -> Tensor:
        return tf.nn.bias_add(tf.matmul(outputs, self.softmax.value), self.softmax_bias.value)

    def _dropped(self, values: Tensor, seed: Tensor | None, place: int) -> Tensor:
        if seed is None:
            return values
        seed = tf.random.fold_in(seed, place)
        return tf.nn.experimental.stateless_dropout(values, self.dropout, seed)

    @abstractmethod
    def _decode(self, encoded: State, source: Packing, ids: Tensor, target: Packing) -> Tensor:
        """[tokens, units], row after row."""

    @abstractmethod
    def _first_carried(self, encoded: State, source: Packing) -> Carried: ...

    @abstractmethod
    def _decode_one(self, previous: Tensor, carried: Carried) -> tuple[Tensor, Carried]: ...


class TeacherForced(Recurrent):
    """The encoder's last state starts the decoder, which reads its own previous word."""

    def __init__(self, settings: LstmTraining, sources: int, targets: int) -> None:
        super().__init__(settings, sources, targets, decoder_inputs=settings.embedding)
        self.target_embedding = self.add_embedding("target_embedding", targets, settings.embedding)
        self.attends, units = settings.attention, settings.units
        if self.attends:
            self.query = self.add_weight((units, units), "glorot_uniform", name="query")
            self.mix = self.add_weight((2 * units, units), "glorot_uniform", name="mix")

    def _decode(self, encoded: State, source: Packing, ids: Tensor, target: Packing) -> Tensor:
        hidden, cell, *memory = self._first_carried(encoded, source)
        projected = _projected(target.pack(ids), self.target_embedding, self.decoder)
        outputs = self.decoder.run(projected, target, State(hidden, cell)).hidden
        if self.attends:
            outputs = target.pack(self._attend(target.padded(outputs), *memory))
        return target.row_after_row(outputs)

    def _first_carried(self, encoded: State, source: Packing) -> Carried:
        memory = (source.padded(encoded.hidden), source.real) if self.attends else ()
        return *map(source.last, encoded), *memory

    def _decode_one(self, previous: Tensor, carried: Carried) -> tuple[Tensor, Carried]:
        hidden, cell, *memory = carried
        projected = _projected(previous, self.target_embedding, self.decoder)
        state = self.decoder.step(projected, State(hidden, cell))
        outputs = state.hidden
        if self.attends:
            outputs = self._attend(outputs[:, None], *memory)[:, 0]
        return outputs, (*state, *memory)

    def _attend(self, outputs: Tensor, memory: Tensor, real: Tensor) -> Tensor:
        """Luong's general attention of [rows, target, units] to [rows, source, units]."""
        scores = tf.matmul(_times(outputs, self.query), memory, transpose_b=True)
        weights = tf.nn.softmax(tf.where(real[:, None], scores, -1e9))
        return tf.tanh(_times(tf.concat([tf.matmul(weights, memory), outputs], -1), self.mix))


class RepeatVector(Recurrent):
    """The decoder reads the encoder's last output at every position, and never its own words."""

    def __init__(self, settings: RecurrentTraining, sources: int, targets: int) -> None:
        super().__init__(settings, sources, targets, decoder_inputs=settings.units)

    def _decode(self, encoded: State, source: Packing, ids: Tensor, target: Packing) -> Tensor:
        [projected] = self._first_carried(encoded, source)
        states = self.decoder.run(tf.gather(projected, target.rows), target)
        return target.row_after_row(states.hidden)

    def _first_carried(self, encoded: State, source: Packing) -> Carried:
        return (self.decoder.project(source.last(encoded.hidden)),)

    def _decode_one(self, previous: Tensor, carried: Carried) -> tuple[Tensor, Carried]:
        projected, *before = carried
        state = self.decoder.step(projected, State(*before) if before else None)
        return state.hidden, (projected, *state)


def _projected(ids: Tensor, embedding: Variable, lstm: Lstm) -> Tensor:
    """Each distinct word is projected once."""
    distinct, places = tf.unique(ids)
    return tf.gather(lstm.project(tf.gather(embedding.value, distinct)), places)


def _times(values: Tensor, matrix: Variable) -> Tensor:
    return tf.tensordot(values, matrix.value, axes=1)
