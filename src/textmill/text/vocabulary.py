"""Whole words as tokens: lower case, without punctuation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from textmill.files import read_json, write_json
from textmill.text.joining import joined
from textmill.text.tokenizer import RESERVED, UNKNOWN
from textmill.text.words import words

_IRREGULAR = {
    "ain't": "is not",
    "can't": "can not",
    "cannot": "can not",
    "let's": "let us",
    "shan't": "shall not",
    "won't": "will not",
}
_ENDINGS = {
    "n't": "not",
    "'d": "would",
    "'ll": "will",
    "'m": "am",
    "'re": "are",
    "'s": "is",
    "'ve": "have",
}
# Only after English words, so that a possessive and the apostrophes of other languages stay.
_CONTRACTION = re.compile(
    r"(i|you|he|she|it|we|they|that|there|here|what|who|where|how|do|does|did|is|are|was|were"
    rf"|has|have|had|would|should|could|might|must|need)({'|'.join(_ENDINGS)})"
)
# The Latin letters that Unicode does not take apart.
_LIGATURES = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"} | dict(zip("øłđðıħ", "olddih", strict=True))
)
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")


@dataclass(frozen=True)
class WordRules:
    expand_contractions: bool = False
    fold_accents: bool = False
    stop_words: frozenset[str] = frozenset()

    def spellings(self, word: str) -> list[str]:
        """What a word of `words` becomes: none, one or two words."""
        parts = _expanded(word) if self.expand_contractions else [word]
        kept = [part for part in parts if part not in self.stop_words]
        return [_folded(part) for part in kept] if self.fold_accents else kept


class Vocabulary:
    def __init__(self, known: Sequence[str], rules: WordRules) -> None:
        self._known, self._rules = list(known), rules
        ids = {word: number for number, word in enumerate(known, RESERVED)}

        @lru_cache(maxsize=2**18)
        def ids_of(word: str) -> list[int]:
            return [ids.get(spelling, UNKNOWN) for spelling in rules.spellings(word)]

        self._ids_of = ids_of

    @classmethod
    def fit(cls, texts: Iterable[str], rules: WordRules, size: int, min_count: int = 1) -> Self:
        """The most frequent words, up to `size` ids with the reserved ones."""
        counts: Counter[str] = Counter()
        for word, count in Counter(word for text in texts for word in words(text)).items():
            for spelling in rules.spellings(word):
                counts[spelling] += count
        frequent = [word for word in counts if counts[word] >= min_count]
        frequent.sort(key=lambda word: (-counts[word], word))
        return cls(frequent[: size - RESERVED], rules)

    @classmethod
    def load(cls, file: Path) -> Self:
        saved = read_json(file)
        rules = saved["rules"] | {"stop_words": frozenset(saved["rules"]["stop_words"])}
        return cls(saved["words"], WordRules(**rules))

    def save(self, file: Path) -> None:
        rules = vars(self._rules) | {"stop_words": sorted(self._rules.stop_words)}
        write_json(file, {"rules": rules, "words": self._known})

    @property
    def size(self) -> int:
        return RESERVED + len(self._known)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """A text of which the rules leave nothing is one unknown word."""
        ids_of = self._ids_of
        return [[n for word in words(text) for n in ids_of(word)] or [UNKNOWN] for text in texts]

    def decode(self, rows: Sequence[Sequence[int]]) -> list[str]:
        return [joined(self._known[n - RESERVED] for n in row if n >= RESERVED) for row in rows]


def _expanded(word: str) -> list[str]:
    if match := _CONTRACTION.fullmatch(word):
        return [match[1], _ENDINGS[match[2]]]
    return _IRREGULAR.get(word, word).split()


def _folded(word: str) -> str:
    """Latin letters as ASCII. Other scripts keep their letters and their marks."""
    bare = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", word).translate(_LIGATURES))
    return unicodedata.normalize("NFC", bare)
