"""A text as every method sees it: sentences, and the words in each."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from textmill.text.sentences import is_finished, is_list_item, split_sentences
from textmill.text.words import words

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

_LONGEST_HEADING = 15  # words
_LONGEST_SENTENCE, _PASSAGE = 2000, 200  # characters


@dataclass(frozen=True)
class Terms:
    """A sparse table of sentences by words that are not stop words, with an entry in each array."""

    sentence: Integers
    word: Integers
    times: Integers


def _sentences(text: str, language: str | None) -> Iterator[str]:
    """Text with no punctuation, such as a transcript, is divided into passages."""
    for sentence in split_sentences(text, language):
        if len(sentence) > _LONGEST_SENTENCE:
            yield from textwrap.wrap(sentence, _PASSAGE, break_on_hyphens=False)
        else:
            yield sentence


def _is_heading(sentence: str, found: list[str]) -> bool:
    short = len(found) <= _LONGEST_HEADING and not is_list_item(sentence)
    return sentence.startswith(("# ", "##")) or (short and not is_finished(sentence))


class Document:
    def __init__(self, text: str, language: str | None, stop_words: frozenset[str]) -> None:
        self.language = language
        self.stop_words = stop_words
        rows = [(sentence, words(sentence)) for sentence in _sentences(text, language)]
        worded = [row for row in rows if row[1]]
        prose = [row for row in worded if not _is_heading(*row)] if "\n" in text else worded
        # Headings and captions are left out, unless they are most of what there is to say.
        prose_words, all_words = (sum(len(row[1]) for row in part) for part in (prose, worded))
        kept = prose if 3 * prose_words > 2 * all_words else worded
        self.sentences = [sentence for sentence, _ in kept]
        self.words = [found for _, found in kept]

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def lengths(self) -> Integers:
        return np.array(list(map(len, self.words)), dtype=np.intp)

    @cached_property
    def terms(self) -> Terms:
        # A word's id is the place where it first stands.
        ids = dict.fromkeys(self.stop_words, -1)
        size = int(self.lengths.sum())
        word = np.fromiter(map(ids.setdefault, chain(*self.words), count()), np.intp, size)
        cells = (np.arange(len(self)).repeat(self.lengths) * size + word)[word >= 0]
        cells, times = np.unique(cells, return_counts=True)
        return Terms(*np.divmod(cells, size), times)

    def sum_by_sentence(self, values: NDArray[np.number]) -> Floats:
        """Add up a value for each entry of `terms`."""
        return np.bincount(self.terms.sentence, values, len(self)).astype(np.float64, copy=False)

    def sum_by_word(self, values: NDArray[np.number] | None = None) -> Floats:
        """For each entry of `terms`, the sum over all of that word's entries; by default of 1."""
        word = self.terms.word
        return np.bincount(word, values)[word].astype(np.float64, copy=False)
