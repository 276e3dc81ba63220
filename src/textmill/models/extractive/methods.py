"""The methods that need no training. Each gives a score for every sentence."""

import math
from collections.abc import Callable

import numpy as np

from textmill.models.extractive.document import Document, Floats

Method = Callable[[Document], Floats]

_TOO_LONG = 35  # words
_DAMPING = 0.7
_STEPS = 6


def lead(document: Document) -> Floats:
    return -np.arange(len(document), dtype=np.float64)


def frequency(document: Document) -> Floats:
    """The sum of its words' counts in the document, for each sentence that is short enough."""
    times = document.terms.times
    scores = document.sum_by_sentence(times * document.sum_by_word(times))
    short = document.lengths < _TOO_LONG
    return np.where(short, scores, -np.inf) if short.any() else scores


def tfidf(document: Document) -> Floats:
    """The cosine of each sentence with the whole document."""
    vectors = _unit_vectors(document)
    centre = document.sum_by_word(vectors)
    return document.sum_by_sentence(vectors * centre) / math.sqrt(max(float(vectors @ centre), 1))


def textrank(document: Document) -> Floats:
    """PageRank over the sentences' cosines, whose walk starts again near the document's top."""
    vectors = _unit_vectors(document)
    sentence = document.terms.sentence

    def spread(ranks: Floats) -> Floats:
        # By way of the words, so that a book needs no table of sentences by sentences.
        given = vectors * ranks[sentence]
        return document.sum_by_sentence(vectors * (document.sum_by_word(given) - given))

    restart = np.arange(1.0, len(document) + 1) ** -0.5
    shares = _DAMPING / np.maximum(spread(np.ones(len(document))), 1e-9)
    ranks = restart
    for _ in range(_STEPS):
        ranks = (1 - _DAMPING) * restart + spread(ranks * shares)
    return ranks


def _unit_vectors(document: Document) -> Floats:
    """TF-IDF with sentences as the documents, for each entry of `terms`."""
    terms = document.terms
    weights: Floats = terms.times * (1 + np.log((1 + len(document)) / (1 + document.sum_by_word())))
    return weights / np.sqrt(document.sum_by_sentence(weights * weights))[terms.sentence]


METHODS: dict[str, Method] = {
    "textrank": textrank,
    "tfidf": tfidf,
    "frequency": frequency,
    "lead": lead,
}
