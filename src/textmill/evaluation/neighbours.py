"""The translation memory baseline: the target of the training source that looks most alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from textmill.data.splits import Splits
from textmill.text.words import is_unspaced, words

# These bound the time and the memory, whatever the size of the data.
_MOST_CHARACTERS = 20_000_000
_CHARACTERS_A_ROW = 400
_POSTINGS_A_QUERY = 100_000
_SHORTLIST = 50

_BUCKET_BITS = 22
_MIXER = np.uint32(0x9E3779B1)


def nearest_targets(queries: Sequence[str], splits: Splits) -> list[str]:
    """By the cosine of TF-IDF vectors of character n-grams."""
    sources, targets = _memory(splits)
    if not sources:
        return [""] * len(queries)
    sample = "".join(source[:20] for source in sources[:500])
    order = 2 if 3 * sum(map(is_unspaced, sample)) > len(sample) else 3
    known, asked = _ngram_counts(sources, order), _ngram_counts(queries, order)
    rows_with = np.bincount(known.indices, minlength=known.shape[1])
    weights = (np.log((1 + len(sources)) / (1 + rows_with)) + 1).astype(np.float32)
    for vectors in (known, asked):
        vectors.data *= weights[vectors.indices]
    lengths = np.sqrt(known.power(2).sum(axis=1))
    known.data /= np.repeat(lengths, np.diff(known.indptr))

    index, rare = known.T.tocsr(), _rarest(asked, rows_with)
    found = []
    for start in range(0, len(queries), 500):
        block = slice(start, start + 500)
        found += _best_rows(rare[block] @ index, asked[block], known)
    return [targets[row] for row in found]


def _memory(splits: Splits) -> tuple[list[str], list[str]]:
    """Each source once. The rows are ordered by a hash, so the first of them are a fair sample."""
    rows = splits.read("train").drop_duplicates("key")
    sizes = rows["source"].str.len().clip(upper=_CHARACTERS_A_ROW)
    by_hash = rows["key"].sort_values().index
    rows = rows.loc[by_hash[sizes[by_hash].cumsum() <= _MOST_CHARACTERS].sort_values()]
    return rows["source"].tolist(), rows["target"].tolist()


def _ngram_counts(texts: Sequence[str], order: int) -> Any:
    """(texts, buckets). Hashed in arrays: scikit-learn would build a string for each n-gram."""
    padded = [f" {' '.join(words(text[:_CHARACTERS_A_ROW], segmented=True))} " for text in texts]
    ends = np.cumsum([0, *map(len, padded)], dtype=np.int32)
    codes = np.frombuffer(("".join(padded) + " " * order).encode("utf-32-le"), dtype=np.uint32)
    hashes = np.zeros(ends[-1], dtype=np.uint32)
    for shift in range(order):
        hashes = (hashes + codes[shift : shift + len(hashes)]) * _MIXER
    values = np.ones(len(hashes), dtype=np.float32)
    for back in range(1, order):
        values[ends[1:] - back] = 0  # these n-grams run into the next text
    buckets = (hashes >> (32 - _BUCKET_BITS)).astype(np.int32)
    counts = sparse.csr_array((values, buckets, ends), shape=(len(texts), 2**_BUCKET_BITS))
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts


def _rarest(asked: Any, rows_with: Any) -> Any:
    """Each query's rarest n-grams. Looking up the common ones would visit most of the rows."""
    rare = asked.copy()
    for start, end in zip(rare.indptr[:-1], rare.indptr[1:], strict=True):
        costs = rows_with[rare.indices[start:end]]
        by_cost = np.argsort(costs, kind="stable")
        spent_before = np.cumsum(costs[by_cost]) - costs[by_cost]
        rare.data[start + by_cost[spent_before > _POSTINGS_A_QUERY]] = 0
    rare.eliminate_zeros()
    return rare


def _best_rows(rough: Any, asked: Any, known: Any) -> list[int]:
    """For each query, the row with the best exact cosine among those with the best rough one."""
    # Row 0 fills up a short list, and answers a query that shares nothing with any row.
    shortlists = np.zeros((rough.shape[0], _SHORTLIST), dtype=np.int64)
    for query, shortlist in enumerate(shortlists):
        span = slice(*rough.indptr[query : query + 2])
        rows = rough.indices[span]
        if len(rows) > _SHORTLIST:
            rows = rows[np.argpartition(rough.data[span], -_SHORTLIST)[-_SHORTLIST:]]
        shortlist[: len(rows)] = np.sort(rows)
    queries = np.arange(len(shortlists))
    cosines = (known[shortlists.ravel()] * asked[queries.repeat(_SHORTLIST)]).sum(axis=1)
    return list(shortlists[queries, cosines.reshape(shortlists.shape).argmax(axis=1)])
