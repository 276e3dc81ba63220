"""Grouping rows of like length into batches."""

import math

import numpy as np

from textmill.training.network import Batch
from textmill.training.pairs import Indices, Pairs
from textmill.training.settings import LoopSettings


def plan_epoch(pairs: Pairs, settings: LoopSettings, epoch: int) -> list[Indices]:
    """The rows of each batch, in training order. Every epoch has as many batches.

    A row's width is its longer side. Rows of one width are mixed, not sorted by their shorter
    side: a batch whose targets all end together would teach the end marker in lurches.
    """
    random = np.random.default_rng([settings.seed, epoch])
    widths = np.maximum(pairs.source.lengths, pairs.target.lengths - 1)
    if not settings.bucketed:
        widths[:] = widths.max(initial=0)
    order = random.permutation(len(pairs))
    order = order[np.argsort(-widths[order], kind="stable")]
    batches, start = [], 0
    while start < len(order):
        rows = settings.batch_rows or len(order)
        if settings.batch_tokens:
            rows = min(rows, max(1, settings.batch_tokens // int(widths[order[start]])))
        batches.append(order[start : start + rows])
        start += rows
    return [batches[number] for number in random.permutation(len(batches))]


def count_batches(pairs: Pairs, settings: LoopSettings) -> int:
    return len(plan_epoch(pairs, settings, epoch=0))


def steps_an_epoch(pairs: Pairs, settings: LoopSettings) -> int:
    return math.ceil(count_batches(pairs, settings) / settings.accumulate)


def make_batch(pairs: Pairs, rows: Indices, seed: tuple[int, int] = (0, 0)) -> Batch:
    source, source_lengths = pairs.source.padded(rows)
    framed, framed_lengths = pairs.target.padded(rows)
    target_lengths = framed_lengths - 1
    real = np.arange(framed.shape[1] - 1) < target_lengths[:, None]
    target, labels = framed[:, :-1] * real, framed[:, 1:][real]
    return Batch(source, source_lengths, target, target_lengths, labels, np.array(seed, np.int32))


def split_batch(batch: Batch, count: int) -> list[Batch]:
    """At most `count` batches of about as many rows, each with a seed of its own."""
    parts: list[Batch] = []
    done = 0
    for rows in np.array_split(np.arange(len(batch.source)), min(count, len(batch.source))):
        sources, targets = batch.source_lengths[rows], batch.target_lengths[rows]
        source, target = batch.source[rows, : sources.max()], batch.target[rows, : targets.max()]
        labels = batch.labels[done : done + targets.sum()]
        seed = batch.seed + np.array([0, len(parts) << 25], np.int32)
        parts.append(Batch(source, sources, target, targets, labels, seed))
        done += len(labels)
    return parts
