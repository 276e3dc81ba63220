"""BLEU and chrF, counted and reduced by sacreBLEU."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from textmill.evaluation.metric import Metric, References
from textmill.text.clean import one_line, plain
from textmill.text.words import is_unspaced

if TYPE_CHECKING:
    from textmill.evaluation.judge import Counts


class _SacreMetric(Metric):
    """sacreBLEU has no public way to get a row's counts. Its own bootstrap uses these methods."""

    def __init__(self, scorer: Any, prepare: Callable[[str], str] = one_line) -> None:
        self._scorer = scorer
        self._prepare = prepare

    def count(self, outputs: Sequence[str], references: References) -> Counts:
        # A stream for each reference, with None where a row has fewer.
        streams = list(zip_longest(*(map(self._prepare, row or ("",)) for row in references)))
        prepared = list(map(self._prepare, outputs))
        rows = self._scorer._extract_corpus_statistics(prepared, streams) if outputs else []
        return np.array(rows, dtype=np.float64)

    def reduce(self, totals: Counts) -> float:
        return min(100.0, float(self._scorer._compute_score_from_stats(totals.tolist()).score))

    def signature(self, references: References) -> str:
        sizes = set(map(len, references))
        self._scorer.num_refs = sizes.pop() if len(sizes) == 1 else -1
        return str(self._scorer.get_signature())


class Chrf(_SacreMetric):
    def __init__(self) -> None:
        super().__init__(CHRF())


class Bleu(_SacreMetric):
    def __init__(self, tokenizer: str) -> None:
        super().__init__(BLEU(tokenize=tokenizer, force=True))


class PlainBleu(_SacreMetric):
    """Without case or punctuation, which some models are not asked to write."""

    def __init__(self, tokenizer: str) -> None:
        super().__init__(BLEU(tokenize=tokenizer, force=True, lowercase=True), plain)

    def signature(self, references: References) -> str:
        return f"punct:no|{super().signature(references)}"


def tokenizer_for(references: References) -> str:
    """The sacreBLEU tokenizer that suits the script, of those that need no download."""
    letters: Counter[str] = Counter()
    for character, count in Counter("".join(map("".join, references))).items():
        if character.isalpha():
            letters[_tokenizer_of(character)] += count
    # One such character says as much as several letters, and Latin names stand among them.
    if 5 * (letters["zh"] + letters["char"]) > letters.total():
        return "char" if 10 * letters["char"] > letters["zh"] else "zh"
    return "intl" if letters["intl"] > letters["13a"] else "13a"


def _tokenizer_of(letter: str) -> str:
    name = unicodedata.name(letter, "")
    if name.startswith("CJK"):
        return "zh"
    if is_unspaced(letter) or name.startswith(("HANGUL", "TIBETAN")):
        return "char"
    return "13a" if name.startswith(("LATIN", "CYRILLIC", "GREEK")) else "intl"
