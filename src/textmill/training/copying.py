"""A task that needs no targets: go on with a stretch of the source.

A few thousand summaries are too few to teach a network that it may copy a word it is shown.
"""

import numpy as np

from textmill.training.pairs import Indices, Pairs, Rows

_STRETCH = 12
_FIRST_WINDOW = 8


def copying_pairs(pairs: Pairs, rows: Indices, progress: float, seed: tuple[int, int]) -> Pairs:
    """For each row, a random window of its source, and as the target a stretch of that window.

    The windows grow with `progress`, from 0 to 1: in a long one, the skill takes long to appear.
    """
    random = np.random.default_rng(seed)
    sources, targets = [], []
    for row in rows:
        *text, end = pairs.source.row(row)
        begin, *_, finish = pairs.target.row(row)
        width = round(_FIRST_WINDOW * (max(len(text), 1) / _FIRST_WINDOW) ** min(1, 1.5 * progress))
        window = _some(text, width, random)
        sources.append([*window, end])
        targets.append([begin, *_some(window, min(_STRETCH, 1 + width * 2 // 3), random), finish])
    return Pairs(Rows.of(sources), Rows.of(targets))


def _some(ids: list[int], count: int, random: np.random.Generator) -> list[int]:
    start = random.integers(max(len(ids) - count, 0) + 1)
    return ids[start : start + count]
