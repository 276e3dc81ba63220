"""Two tasks that need no targets: copy a stretch of the source, or fill a gap in it.

A few thousand summaries are too few to teach a network the language, or that it may copy a word.
"""

import numpy as np

from textmill.text.tokenizer import UNKNOWN
from textmill.training.pairs import Indices, Pairs, Rows

_STRETCH, _GAP, _FIRST_WINDOW = 12, 8, 8  # tokens
_GROWING = 0.15  # of the progress
_GAP_SHARE = 0.8  # of the rows, from then on


def copying_pairs(pairs: Pairs, rows: Indices, progress: float, seed: tuple[int, int]) -> Pairs:
    """For each row, a random window of its source, and as the target a part of that window.

    The windows grow with `progress`, from 0 to 1: in a long one, copying takes long to appear.
    """
    random, grown = np.random.default_rng(seed), min(1, progress / _GROWING)
    sources, targets = [], []
    for row in rows:
        *text, end = pairs.source.row(row) or [UNKNOWN]
        begin, *_, finish = pairs.target.row(row)
        width = round(_FIRST_WINDOW * (max(len(text), 1) / _FIRST_WINDOW) ** grown)
        window = text[_somewhere(text, width, random)]
        if grown == 1 and len(window) > 2 * _GAP and random.random() < _GAP_SHARE:
            gap = _somewhere(window, _GAP, random)
            targets.append([UNKNOWN, *window[gap], finish])
            window[gap] = [UNKNOWN]
        else:
            stretch = _somewhere(window, min(_STRETCH, 1 + width * 2 // 3), random)
            targets.append([begin, *window[stretch], finish])
        sources.append([*window, end])
    return Pairs(Rows.of(sources), Rows.of(targets))


def _somewhere(ids: list[int], count: int, random: np.random.Generator) -> slice:
    start = int(random.integers(max(len(ids) - count, 0) + 1))
    return slice(start, start + count)
