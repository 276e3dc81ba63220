"""Choosing a summary's length on validation rows."""

from __future__ import annotations

from statistics import median
from typing import TYPE_CHECKING

from textmill.models.extractive.selection import Extractor, Length
from textmill.text.words import words

if TYPE_CHECKING:
    from textmill.data.splits import Example, Split, Splits
    from textmill.models.kind import Score

_MOST_ROWS = 1000
_TIMES_THE_REFERENCE = (1, 1.25, 1.5, 1.75, 2, 2.5, 3)


def by_key(splits: Splits, split: Split) -> list[Example]:
    """Keys are hashes, so the first rows make a fair sample, and much the same as data grows."""
    return sorted(splits.examples(split), key=lambda example: example.key)


def best_length(extractor: Extractor, splits: Splits, score: Score) -> Length:
    """The best of some limits, in sentences and in words, near the references' own length."""
    examples = (by_key(splits, "valid") or by_key(splits, "train"))[:_MOST_ROWS]
    rankings = [extractor.rank(example.source) for example in examples]
    wanted = median([len(words(text)) for row in examples for text in row.references] or [1])
    typical = median([len(found) for row in rankings for found in row.document.words] or [1])
    counts = {1, *(max(1, round(wanted / typical) + more) for more in (-1, 0, 1, 2))}
    budgets = {max(1, round(wanted * times)) for times in _TIMES_THE_REFERENCE}
    lengths = [Length(sentences=n) for n in sorted(counts)]
    lengths += [Length(words=n) for n in sorted(budgets)]
    return max(lengths, key=lambda n: score([row.summary(n) for row in rankings], examples))
