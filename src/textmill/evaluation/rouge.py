"""ROUGE F-scores: rouge-score's values on English, and right in any script."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from textmill.evaluation.metric import MeanMetric, References
from textmill.text.overlap import f_score, ngram_counts, rouge_words, shared_ngrams
from textmill.text.sentences import split_sentences

Tokens = Sequence[str]


class _Rouge(MeanMetric):
    def __init__(self, stem: bool) -> None:
        self.stem = stem

    def signature(self, references: References) -> str:
        return f"measure:f1|refs:best|stem:{'porter' if self.stem else 'no'}|tok:unicode"


class RougeN(_Rouge):
    def __init__(self, order: int, stem: bool) -> None:
        super().__init__(stem)
        self.order = order

    def compare(self, output: str, reference: str) -> float:
        ours = ngram_counts(rouge_words(output, self.stem), self.order)
        theirs = ngram_counts(rouge_words(reference, self.stem), self.order)
        return f_score(shared_ngrams(ours, theirs), ours.total(), theirs.total())


class RougeL(_Rouge):
    def compare(self, output: str, reference: str) -> float:
        ours, theirs = rouge_words(output, self.stem), rouge_words(reference, self.stem)
        shared = sum(1 for _ in _common_subsequence(ours, theirs))
        return f_score(shared, len(ours), len(theirs))


class RougeLsum(_Rouge):
    """Each sentence of the reference is matched against all of the output's."""

    def compare(self, output: str, reference: str) -> float:
        ours, theirs = _sentences(output, self.stem), _sentences(reference, self.stem)
        matched: Counter[str] = Counter()
        for sentence in theirs:
            places = {place for own in ours for place in _common_subsequence(own, sentence)}
            matched.update(sentence[place] for place in places)
        available = Counter(chain.from_iterable(ours))
        return f_score((matched & available).total(), available.total(), sum(map(len, theirs)))

    def signature(self, references: References) -> str:
        return f"{super().signature(references)}|split:lines-or-sentences"


@lru_cache(maxsize=8192)  # choosing a length scores the same texts many times
def _sentences(text: str, stem: bool) -> list[list[str]]:
    # Otherwise a model that writes one line would lose to the same words on several.
    lines = text.split("\n") if "\n" in text else split_sentences(text)
    return [rouge_words(line, stem) for line in lines]


def _common_subsequence(output: Tokens, reference: Tokens) -> Iterator[int]:
    """The places in `reference` of a longest common subsequence: the one that rouge-score picks.

    A column of the usual table is one integer, whose bit i is 0 where the length grows at row i.
    """
    places: dict[str, int] = {}
    for place, token in enumerate(reference):
        places[token] = places.get(token, 0) | 1 << place
    column = all_rows = (1 << len(reference)) - 1
    columns = []
    for token in output:
        matches = column & places.get(token, 0)
        column = ((column + matches) | (column - matches)) & all_rows
        columns.append(column)

    rows_left = all_rows
    for token, column in zip(reversed(output), reversed(columns), strict=True):
        # Walk up the column to the first row that matches, or at which the length grows.
        stops = (places.get(token, 0) | ~column) & rows_left
        if not stops:
            return
        row = stops.bit_length() - 1
        if reference[row] == token:
            yield row
            rows_left = (1 << row) - 1
        else:
            rows_left = (2 << row) - 1
