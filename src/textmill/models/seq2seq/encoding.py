"""From the cleaned splits to id arrays."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from textmill.data.splits import Split, Splits
from textmill.models.kind import TokenizeJob
from textmill.models.seq2seq.codec import Codec, Side
from textmill.training.pairs import Pairs, Rows

_COLUMNS = ("source", "target")
_SAMPLE_CHARACTERS = 5_000_000  # for each column

log = logging.getLogger(__name__)


def training_texts(splits: Splits, column: str) -> Iterator[list[str]]:
    """A column of the training rows, in pieces."""
    return (rows[column].tolist() for rows in splits.batches("train"))


def sample_texts(splits: Splits) -> list[str]:
    """Training texts of both columns, spread evenly over the rows, up to a fixed amount of each."""
    characters: Counter[str] = Counter()
    for rows in splits.batches("train"):
        characters.update({column: int(rows[column].str.len().sum()) for column in _COLUMNS})
    strides = {column: math.ceil(characters[column] / _SAMPLE_CHARACTERS) for column in _COLUMNS}
    return [
        text
        for rows in splits.batches("train")
        for column in _COLUMNS
        for text in rows[column].iloc[:: strides[column] or 1].tolist()
    ]


def encode_splits(job: TokenizeJob[Any], codec: Codec, fraction: float = 1.0) -> dict[str, float]:
    """Write the training and validation ids, of a `fraction` of each. Returns figures to record."""
    train = _encode_split(job, "train", codec, fraction)
    valid = _encode_split(job, "valid", codec, fraction)
    figures: dict[str, float] = {}
    for column, side, seen, unseen in zip(_COLUMNS, codec, train, valid, strict=True):
        figures |= {
            f"{column}_vocabulary": side.tokenizer.size,
            f"{column}_tokens": seen["tokens"],
            f"{column}_rows_cut": seen["cut"],
            f"{column}_unknown_rate": unseen["unknown"] / max(unseen["tokens"], 1),
        }
        if seen["cut"]:
            message = "%d of %d training %ss are cut to %d tokens."
            log.warning(message, seen["cut"], seen["rows"], column, side.limit)
    return figures


def read_pairs(ids: Path, split: Split) -> Pairs:
    return Pairs.load(_ids_file(ids, split))


def _ids_file(ids: Path, split: Split) -> Path:
    return ids / f"{split}.safetensors"


def _encode_split(
    job: TokenizeJob[Any], split: Split, codec: Codec, fraction: float
) -> list[Counter[str]]:
    parts: list[list[Rows]] = [[], []]
    counts: list[Counter[str]] = [Counter(), Counter()]
    for rows in job.splits.batches(split):
        if fraction < 1:
            rows = rows.iloc[(np.arange(0, len(rows), 1 / fraction)).astype(int)]
        for column, side, done, count in zip(_COLUMNS, codec, parts, counts, strict=True):
            done.append(_encode(rows[column].tolist(), side, count))
    Pairs(*map(Rows.joined, parts)).save(_ids_file(job.ids, split))
    return counts


def _encode(texts: list[str], side: Side, count: Counter[str]) -> Rows:
    encoded, room = side.tokenizer.encode(texts), side.room
    rows = Rows.of([side.framed(ids) for ids in encoded])
    count.update(
        rows=len(texts),
        cut=sum(len(ids) > room for ids in encoded),
        tokens=len(rows.ids) - len(texts) * (side.limit - room),
        unknown=int(np.count_nonzero(rows.ids == side.unknown)),
    )
    return rows
