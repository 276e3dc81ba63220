"""Scores on a user's files of analogies and of word pairs that people have rated."""

import logging
import math
from functools import cache
from pathlib import Path

import numpy as np

from textmill.errors import UserError
from textmill.models.word2vec.vectors import WordVectors
from textmill.text.lines import read_lines

_SCORES_AT_ONCE = 2**23
log = logging.getLogger(__name__)


def score_analogies(vectors: WordVectors, file: Path, most_frequent: int) -> dict[str, float]:
    """Only the `most_frequent` words are answers, and a question with any other is left out."""
    find = cache(vectors.find)
    questions = [[find(word) for word in words] for words in _read_analogies(file)]
    asked = np.array([q for q in questions if all(n is not None and n < most_frequent for n in q)])
    scores = {"analogy_coverage": len(asked) / max(len(questions), 1)}
    if not len(asked):
        log.warning("No analogy in %s has four known words, so it gives no score.", file.name)
        return scores
    unit, right = vectors.unit_array[:most_frequent], 0
    for batch in np.array_split(asked, 1 + len(asked) * len(unit) // _SCORES_AT_ONCE):
        a, b, c, expected = batch.T
        cosines = (unit[b] - unit[a] + unit[c]) @ unit.T
        np.put_along_axis(cosines, batch[:, :3], -np.inf, axis=1)
        right += int((cosines.argmax(axis=1) == expected).sum())
    return {"analogy_accuracy": right / len(asked), **scores}


def score_similarities(vectors: WordVectors, file: Path) -> dict[str, float]:
    """Spearman's correlation of cosines and ratings, over the pairs of known words."""
    from scipy.stats import spearmanr

    pairs = _read_pairs(file)
    ratings, cosines = [], []
    for first, second, rating in pairs:
        if (a := vectors.find(first)) is not None and (b := vectors.find(second)) is not None:
            ratings.append(rating)
            cosines.append(float(vectors.unit_array[a] @ vectors.unit_array[b]))
    scores = {"similarity_coverage": len(ratings) / max(len(pairs), 1)}
    if len(set(ratings)) < 2 or len(set(cosines)) < 2:
        log.warning("Too few pairs in %s have two known words, so it gives no score.", file.name)
        return scores
    return {"similarity_spearman": float(spearmanr(ratings, cosines).statistic), **scores}


def _content(file: Path) -> list[tuple[int, str]]:
    """Numbered lines, without comments and section headings."""
    lines = enumerate(map(str.strip, read_lines(file)), 1)
    return [(number, line) for number, line in lines if line and line[0] not in "#:"]


def _read_analogies(file: Path) -> list[list[str]]:
    lines = _content(file)
    for number, line in lines:
        if len(line.split()) != 4:
            raise UserError(
                f"{file}, line {number}: an analogy is four words, as in `man king woman queen`."
            )
    return [line.split() for _, line in lines]


def _read_pairs(file: Path) -> list[tuple[str, str, float]]:
    pairs = []
    for index, (number, line) in enumerate(_content(file)):
        cells = line.split("\t" if "\t" in line else "," if "," in line else None)
        if len(cells) == 3 and math.isfinite(rating := _number(cells[2])):
            pairs.append((cells[0], cells[1], rating))
        elif index:  # the first line may name the columns
            raise UserError(
                f"{file}, line {number}: give two words and a rating, as in `tiger cat 7.35`."
            )
    return pairs


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
