"""From a method's scores to a summary."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textmill.models.extractive.document import Document
from textmill.models.extractive.methods import Method
from textmill.text import stopwords

_REPEATED = 0.8  # of a sentence's words, found in one that was chosen before it


class Length(NamedTuple):
    """Upper limits. Both hold if both are given."""

    sentences: int | None = None
    words: int | None = None


def length_or_usual(method: str, sentences: int | None, words: int | None) -> Length:
    if sentences or words:
        return Length(sentences, words)
    return Length(sentences=5 if method == "frequency" else 3)


@dataclass(frozen=True)
class Ranking:
    document: Document
    order: list[int]  # best first

    def summary(self, length: Length) -> str:
        """A sentence a line, in the document's order. If none fits, the best is given whole."""
        chosen = list(self._choose(length)) or self.order[:1]
        return "\n".join(self.document.sentences[place] for place in sorted(chosen))

    def _choose(self, length: Length) -> Iterator[int]:
        room = length.words or math.inf
        said: list[set[str]] = []
        for place in self.order:
            words = self.document.words[place]
            content = set(words) - self.document.stop_words or set(words)
            if any(self._repeats(content, earlier) for earlier in said):
                continue
            if len(words) <= room:
                yield place
                said.append(content)
                room -= len(words)
            elif said:
                return  # what room is left would only take scraps
            if len(said) == length.sentences:
                return

    def _repeats(self, content: set[str], earlier: set[str]) -> bool:
        """A sentence that denies an earlier one, or gives another figure, says something new."""
        language = self.document.language
        return (
            len(content & earlier) >= _REPEATED * len(content)
            and not any(map(str.isdigit, content - earlier))
            and not any(stopwords.is_negation(word, language) for word in content ^ earlier)
        )


@dataclass(frozen=True)
class Extractor:
    """Without a language or stop words, it chooses them for each text."""

    method: Method
    language: str | None = None
    stop_words: frozenset[str] | None = None

    def read(self, text: str) -> Document:
        language = self.language or stopwords.detect_language(text)
        listed = stopwords.stop_words(language) if self.stop_words is None else self.stop_words
        return Document(text, language or "en", listed)

    def rank(self, text: str) -> Ranking:
        document = self.read(text)
        if len(document) < 2:
            return Ranking(document, list(range(len(document))))
        # Rounded, so that of sentences that are equal but for rounding errors the first wins.
        scores = self.method(document).round(10)
        order = np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]
        return Ranking(document, order.tolist())
