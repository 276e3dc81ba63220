"""The Transformer for training. Everything but attention's scores works on real tokens only."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from textmill.models.transformer import operations
from textmill.models.transformer.architecture import EMBEDDING, Architecture
from textmill.models.transformer.packing import Packing
from textmill.training.backend import fastest_precision, keras, tf

if TYPE_CHECKING:
    from textmill.training.checkpoints import Arrays
    from textmill.training.network import Batch, Variable

_ACTIVATIONS = {"relu": tf.nn.relu, "gelu": operations.gelu}


@dataclass(frozen=True)
class _Mode:
    dtype: str
    noise: operations.Noise


@dataclass(frozen=True)
class _Encoded:
    tokens: tf.Tensor  # (tokens, width)
    packing: Packing


class Transformer(keras.layers.Layer):  # type: ignore[misc]
    """In training, blocks compute in `precision`. Weights, residuals and norms stay in float32."""

    def __init__(
        self,
        architecture: Architecture,
        weights: Arrays,
        dropout: float = 0.0,
        precision: str = "float32",
        token_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._architecture = architecture
        self._precision = fastest_precision() if precision == "auto" else precision
        self._dropout_rates = dropout, token_dropout
        self._named = {
            name: keras.Variable(weights[name], dtype="float32", name=name)
            for name in architecture.weight_shapes()
        }
        self.built = True

    def named_weights(self) -> dict[str, Variable]:
        return dict(self._named)

    def is_hidden_matrix(self, name: str) -> bool:
        return name.endswith(".weight")

    def logits(self, batch: Batch, training: bool) -> tf.Tensor:
        heads, width = self._architecture.heads, self._architecture.width
        rates = self._dropout_rates if training else (0.0, 0.0)
        noise = operations.Noise(*rates, width, batch.seed)
        mode = _Mode(self._precision if training else "float32", noise)
        source, target = Packing(batch.source_lengths, heads), Packing(batch.target_lengths, heads)
        ids = tf.concat([source.pack(batch.source), target.pack(batch.target)], axis=0)
        embedded = noise.drop_tokens(operations.look_up(self._named[EMBEDDING], ids))
        sources, targets = tf.split(embedded, [source.size, target.size])

        encoded = _Encoded(self._stack("encoder", sources, source, None, mode), source)
        decoded = self._stack("decoder", targets, target, encoded, mode)
        logits = self._affine(decoded, EMBEDDING, "decoder.projection.bias")
        # Drops the fillers. A slice's gradient would take as long as all the linear layers.
        return tf.split(logits, [target.count, target.size - target.count])[0]

    def _stack(
        self,
        side: str,
        tokens: tf.Tensor,
        packing: Packing,
        encoded: _Encoded | None,
        mode: _Mode,
    ) -> tf.Tensor:
        architecture = self._architecture
        tokens = tf.reshape(tokens, [-1, architecture.width]) * architecture.embedding_scale
        if architecture.post_norm:
            positions = self._named[f"{side}.position_encodings.encodings"]
            tokens += operations.look_up(positions, packing.position)
            tokens = self._norm(f"{side}.layernorm_embedding", tokens)
        tokens = mode.noise.drop_values(tokens)

        for block in architecture.blocks(side):
            norm = f"{block}.layer_norm"
            inputs = tokens if architecture.post_norm else self._norm(norm, tokens)
            change = self._block(block, tf.cast(inputs, mode.dtype), packing, encoded)
            tokens += mode.noise.drop_values(tf.cast(change, tf.float32))
            if architecture.post_norm:
                tokens = self._norm(norm, tokens)

        if not architecture.post_norm:
            tokens = self._norm(f"{side}.layer_norm", tokens)
        return tf.cast(tokens, mode.dtype)

    def _block(
        self, name: str, tokens: tf.Tensor, packing: Packing, encoded: _Encoded | None
    ) -> tf.Tensor:
        def linear(index: int, inputs: tf.Tensor) -> tf.Tensor:
            layer = f"{name}.linear_{index}"
            return self._affine(inputs, f"{layer}.weight", f"{layer}.bias")

        if name.endswith(".ffn"):
            return linear(1, _ACTIVATIONS[self._architecture.activation](linear(0, tokens)))
        if encoded is None or name.endswith(".self_attention"):
            queries, keys, values = packing.split_heads(linear(0, tokens), parts=3)
            if not self._architecture.post_norm:
                angles = self._architecture.rotary_angles()
                queries, keys = (operations.rotate(grid, angles) for grid in (queries, keys))
            visible = packing.real_keys if encoded is None else packing.earlier_keys
            return linear(1, packing.join_heads(_attend(queries, keys, values, visible)))
        (queries,) = packing.split_heads(linear(0, tokens), parts=1)
        keys, values = encoded.packing.split_heads(linear(1, encoded.tokens), parts=2)
        attended = _attend(queries, keys, values, encoded.packing.real_keys)
        return linear(2, packing.join_heads(attended))

    def _affine(self, tokens: tf.Tensor, weight: str, bias: str) -> tf.Tensor:
        tokens = tf.matmul(tokens, tf.cast(self._named[weight], tokens.dtype), transpose_b=True)
        if bias in self._named:
            tokens = tf.nn.bias_add(tokens, tf.cast(self._named[bias], tokens.dtype))
        return tokens

    def _norm(self, name: str, tokens: tf.Tensor) -> tf.Tensor:
        if self._architecture.post_norm:
            tokens -= operations.row_mean(tokens)
        tokens = operations.rms_normalize(tokens)
        if f"{name}.gamma" in self._named:
            tokens *= self._named[f"{name}.gamma"]
        if f"{name}.beta" in self._named:
            tokens += self._named[f"{name}.beta"]
        return tokens


def _attend(
    queries: tf.Tensor, keys: tf.Tensor, values: tf.Tensor, visible: tf.Tensor
) -> tf.Tensor:
    """Each is (rows, heads, columns, depth). `visible` broadcasts to the scores."""
    scores = tf.matmul(queries * queries.shape[-1] ** -0.5, keys, transpose_b=True)
    penalty = tf.cast(tf.where(visible, 0.0, -1e9), scores.dtype)
    return tf.matmul(tf.nn.softmax(scores + penalty), values)
