"""The stage `tokenize`: count the words, choose the vocabulary and write the ids."""

import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from textmill.data.splits import Split, Splits
from textmill.errors import UserError
from textmill.models.kind import TokenizeJob
from textmill.models.word2vec.corpus import END, Corpus, Ids
from textmill.models.word2vec.settings import VocabularySettings
from textmill.models.word2vec.vocabulary import Vocabulary
from textmill.text.stopwords import read_stop_words
from textmill.text.words import is_unspaced, words

_BATCH_BYTES = 2**24
_LONGEST_WORD = 6  # the median run without a space is longer where it is a phrase
_LEFT_OUT = -2


def encode_splits(job: TokenizeJob[VocabularySettings]) -> dict[str, float]:
    """The text is read once. Its words get passing numbers, which then become ids."""
    settings = job.settings
    stop_words = read_stop_words(job.resources / settings.stop_words) if settings.stop_words else ()
    segmented = _is_segmented(job.splits) if settings.segmented is None else settings.segmented
    numbers: dict[str, int] = defaultdict(count().__next__)
    with (
        tempfile.TemporaryFile(dir=job.ids) as train,
        tempfile.TemporaryFile(dir=job.ids) as valid,
    ):
        valid_counts = _number_words(_texts(job.splits, "valid"), segmented, numbers, valid)
        counts = _number_words(_texts(job.splits, "train"), segmented, numbers, train)
        valid_counts = np.pad(valid_counts, (0, len(counts) - len(valid_counts)))
        stopped = [numbers[word] for word in stop_words if word in numbers]
        counts[stopped] = valid_counts[stopped] = 0
        seen = list(numbers)
        chosen = _choose(seen, counts, settings)
        ids = np.full(len(seen) + 1, _LEFT_OUT, np.int32)
        ids[chosen], ids[END] = np.arange(len(chosen)), END
        Corpus(job.ids / "train.int32").write(_renumbered(train, ids))
        Corpus(job.ids / "valid.int32").write(_renumbered(valid, ids))
    Vocabulary([seen[n] for n in chosen], counts[chosen].tolist(), segmented).write(job.tokenizer)
    unknown = valid_counts.sum() - valid_counts[chosen].sum()
    return {
        "vocabulary": len(chosen),
        "train_words": int(counts[chosen].sum()),
        "unknown_rate": float(unknown / max(valid_counts.sum(), 1)),
    }


def _texts(splits: Splits, split: Split) -> Iterator[pa.Array]:
    """Batches of about equal size in memory, however long the rows are."""
    with pq.ParquetFile(splits.path(split), pre_buffer=False, buffer_size=2**20) as file:
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            rows = 1 + _BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
            for batch in file.iter_batches(rows, [index], ["source"]):
                yield batch["source"]


def _is_segmented(splits: Splits) -> bool:
    """Whether any text in a script without spaces has been given spaces between its words."""
    batch = next(_texts(splits, "train"), pa.array([]))
    runs = (run for text in batch[:200].to_pylist() for run in text[:1000].split())
    lengths = [len(run) for run in runs if is_unspaced(run[0])]
    return bool(lengths) and statistics.median(lengths) <= _LONGEST_WORD


def _number_words(
    batches: Iterator[pa.Array], segmented: bool, numbers: dict[str, int], stream: IO[bytes]
) -> NDArray[np.int64]:
    """Write each word's number, with END after each text. Returns the count of each number."""
    counts = np.zeros(len(numbers), np.int64)
    for texts in batches:
        # No word holds a space, so Python need only look at each distinct run between spaces.
        runs = pc.ascii_split_whitespace(texts)
        coded = runs.flatten().dictionary_encode()
        found = [words(run, segmented) for run in coded.dictionary.to_pylist()]
        flat = np.fromiter(map(numbers.__getitem__, chain.from_iterable(found)), np.int32)
        starts = np.cumsum([0, *map(len, found)])
        by_run = pa.LargeListArray.from_arrays(starts, flat).take(coded.indices)
        numbered = by_run.flatten().to_numpy()
        text_ends = by_run.offsets.to_numpy()[runs.offsets.to_numpy()[1:]]
        stream.write(np.insert(numbered, text_ends, END).data)
        counts = np.pad(counts, (0, len(numbers) - len(counts)))
        counts += np.bincount(numbered, minlength=len(counts))
    return counts


def _choose(seen: list[str], counts: NDArray[np.int64], settings: VocabularySettings) -> list[int]:
    frequent = np.flatnonzero(counts >= settings.min_count).tolist()
    if len(frequent) < 2:
        raise UserError(
            f"Fewer than two words occur {settings.min_count} or more times in the training rows. "
            "Add text, or lower tokenize.min_count."
        )
    ranked = sorted((-int(counts[number]), seen[number], number) for number in frequent)
    return [number for _, _, number in ranked[: settings.vocabulary]]


def _renumbered(stream: IO[bytes], ids: Ids) -> Iterator[Ids]:
    stream.seek(0)
    while data := stream.read(_BATCH_BYTES):
        part = ids.take(np.frombuffer(data, np.int32))
        yield part[part != _LEFT_OUT]
