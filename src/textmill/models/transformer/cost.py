"""About how long a Transformer trains on this machine, to within a third or so."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textmill.machine import core_flops, multiplies_bfloat16, usable_cores

if TYPE_CHECKING:
    from textmill.models.transformer.settings import TransformerTokenize, TransformerTrain

START_SECONDS = 8.0  # imports and tracing
# Fitted to measured updates. The unit is the time of one operation in `core_flops`.
_AN_OPERATION = {"bfloat16": 0.24, "float32": 0.7}
_A_VALUE = 1800  # passed through a block, a softmax or the optimizer
_A_BLOCK = 7.6e7
_VALIDATION_ROWS = 2000


@dataclass(frozen=True)
class Workload:
    """The training rows, and their mean lengths in tokens."""

    rows: int
    source: float
    target: float

    def cut(self, tokenize: TransformerTokenize) -> Workload:
        source = min(self.source, tokenize.source_tokens)
        return Workload(self.rows, source, min(self.target, tokenize.target_tokens))

    def batch_rows(self, train: TransformerTrain) -> float:
        # A row is as wide as its longer side, which is seldom the same one in every row.
        width = max(self.source, self.target, 0.54 * (self.source + self.target))
        by_tokens = max(1, train.batch_tokens / width) if train.batch_tokens else math.inf
        return min(by_tokens, train.batch_rows or math.inf, self.rows)

    def steps_an_epoch(self, train: TransformerTrain) -> int:
        return math.ceil(self.rows / self.batch_rows(train) / train.accumulate)


def step_seconds(work: Workload, vocabulary: int, train: TransformerTrain) -> float:
    """With its share of validation."""
    products, values, blocks = _step_terms(work, vocabulary, train)
    in_bfloat16 = train.precision != "float32" and multiplies_bfloat16()
    products *= _AN_OPERATION["bfloat16" if in_bfloat16 else "float32"]
    validation = 1 + 0.5 * min(0.1, _VALIDATION_ROWS / work.rows)
    cores = min(usable_cores(), train.shards) ** 0.9
    operations = products + _A_VALUE * values + _A_BLOCK * blocks
    return float(operations * validation * train.accumulate / (core_flops() * cores))


def _step_terms(work: Workload, vocabulary: int, train: TransformerTrain) -> tuple[float, ...]:
    """An update's operations in matrix products, the values that it passes over, and its blocks."""
    width, encoders, decoders = train.width, train.encoder_layers, train.decoder_layers
    source, target = (work.batch_rows(train) * length for length in (work.source, work.target))
    layer = 4 * width**2 + 2 * width * train.feed_forward
    cross = 2 * width**2 * decoders  # for each side
    scores = encoders * source * work.source + decoders * target * (work.source + work.target)
    used = source * (encoders * layer + cross) + target * (decoders * layer + cross)
    muon = 20 * width * ((encoders + decoders) * layer + 2 * cross)
    products = 6 * (used + target * vocabulary * width + 2 * scores * width) + muon
    values = width * (2 * encoders * source + 3 * decoders * target)
    values += (target * vocabulary + train.heads * scores) / 20
    return products, values, (2 * encoders + 3 * decoders) * train.shards
