"""Dividing a text into pieces that fit a network's window."""

import math
from bisect import bisect_left
from itertools import accumulate, pairwise

from textmill.models.seq2seq.codec import Side

Piece = tuple[str, list[int]]  # a text and its ids, without markers


def fitting_pieces(units: list[str], side: Side, glue: str = " ") -> list[Piece]:
    """Pieces of about one length that hold all the units, usually sentences, in order.

    Only a sentence that is too long by itself is cut between words, and likewise a word.
    """
    text = glue.join(units)
    [ids] = side.tokenizer.encode([text])
    if len(ids) <= side.room or len(text) == 1:
        return [(text, ids)]
    if len(units) == 1:
        words = text.split()
        return fitting_pieces(words, side) if words[1:] else fitting_pieces(list(text), side, "")
    # A little slack, since pieces of equal length do not have equally many ids.
    groups = _even_groups(units, math.ceil(1.1 * len(ids) / side.room))
    return [piece for group in groups for piece in fitting_pieces(group, side, glue)]


def _even_groups(units: list[str], count: int) -> list[list[str]]:
    """At least two groups, none of them empty."""
    ends = list(accumulate(map(len, units)))
    wanted = (bisect_left(ends, ends[-1] * number / count) + 1 for number in range(1, count))
    cuts = sorted({0, len(units), *(min(cut, len(units) - 1) for cut in wanted)})
    return [units[start:end] for start, end in pairwise(cuts)]
