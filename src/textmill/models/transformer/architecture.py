"""A Transformer's sizes and options, and the weights that follow from them.

A weight's name is its place in CTranslate2's model, with dots. Matrices are (outputs, inputs).
"""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from textmill.training.checkpoints import Arrays

EMBEDDING = "embedding"  # one table for the source, the target and the output layer
NORM_EPSILON = 1e-5
ROTARY_BASE = 1000.0
SIDES = ("encoder", "decoder")

# The widths of each block's linear layers, in model widths. Queries, keys and values are fused.
_ATTENTION = {"self_attention": (3, 1), "attention": (1, 2, 1)}


@dataclass(frozen=True)
class Architecture:
    vocabulary: int
    width: int
    heads: int
    feed_forward: int
    encoder_layers: int
    decoder_layers: int
    positions: int  # the longest source or target
    embedding_scale: float
    start_id: int  # the decoder's first input
    end_id: int
    unknown_id: int
    activation: Literal["relu", "gelu"] = "relu"
    # BART's layout: LayerNorm after the embedding and after each block, biases, learned positions.
    # Otherwise: RMSNorm before each block and at the end, no biases, rotary positions.
    post_norm: bool = False

    def as_json(self) -> dict[str, Any]:
        """For a manifest's `architecture`, which holds other facts too."""
        return {"network": asdict(self)}

    @classmethod
    def read(cls, facts: dict[str, Any]) -> Self:
        return cls(**facts["network"])

    def layers(self, side: str) -> list[str]:
        count = self.encoder_layers if side == "encoder" else self.decoder_layers
        return [f"{side}.layer_{index}" for index in range(count)]

    def blocks(self, side: str) -> dict[str, list[tuple[int, int]]]:
        """Each residual block in order, with the shapes of its linear layers."""
        width, inner = self.width, self.feed_forward
        shapes = {
            kind: [(parts * width, width) for parts in linears]
            for kind, linears in _ATTENTION.items()
            if side == "decoder" or kind == "self_attention"
        }
        shapes["ffn"] = [(inner, width), (width, inner)]
        return {f"{layer}.{kind}": shapes[kind] for layer in self.layers(side) for kind in shapes}

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {EMBEDDING: (self.vocabulary, self.width)}
        for side in SIDES:
            blocks = self.blocks(side)
            for block, linears in blocks.items():
                for index, shape in enumerate(linears):
                    shapes[f"{block}.linear_{index}.weight"] = shape
                    if self.post_norm:
                        shapes[f"{block}.linear_{index}.bias"] = shape[:1]
            if self.post_norm:
                shapes[f"{side}.position_encodings.encodings"] = (self.positions, self.width)
                for norm in (f"{side}.layernorm_embedding", *(f"{b}.layer_norm" for b in blocks)):
                    shapes[f"{norm}.gamma"] = shapes[f"{norm}.beta"] = (self.width,)
        if self.post_norm:
            shapes["decoder.projection.bias"] = (self.vocabulary,)
        else:
            # The other norms feed a linear layer of their own, which can learn any gain.
            shapes["decoder.layer_norm.gamma"] = (self.width,)
        return shapes

    def initial_weights(self, seed: int) -> Arrays:
        """Each block's last matrix is zero, so the untrained network passes its input through."""
        random = np.random.default_rng(seed)
        last = {
            f"{block}.linear_{len(linears) - 1}.weight"
            for side in SIDES
            for block, linears in self.blocks(side).items()
        }
        weights = {}
        for name, shape in self.weight_shapes().items():
            if len(shape) == 1 or name in last:
                weights[name] = np.full(shape, name.endswith("gamma"), np.float32)
            else:
                weights[name] = random.standard_normal(shape, np.float32) * shape[1] ** -0.5
        return weights

    def rotary_angles(self) -> NDArray[np.float64]:
        """(positions, a head's depth). A value turns together with the one half a head away."""
        half = self.width // self.heads // 2
        angles = np.outer(np.arange(self.positions), ROTARY_BASE ** (-np.arange(half) / half))
        return np.tile(angles, 2)
