"""Choosing among a search's outputs by how far they agree."""

from collections import Counter

from textmill.text.words import words

_LONGER = 1.5  # people's summaries are about this much longer than the outputs that stand in


def most_agreed(outputs: list[str], scores: list[float]) -> int:
    """The place of the output whose words best match all the others', by their mean F-score.

    Each counts by its likelihood, of which `scores` has the logarithms. Where many outputs would
    do, as with titles, the likeliest one is the blandest.
    """
    import numpy as np

    bags = [Counter(words(text)) for text in outputs]
    # A column for each word's first use, another for its second, and so on.
    columns: dict[tuple[str, int], int] = {}
    cells = [
        (row, columns.setdefault((word, use), len(columns)))
        for row, bag in enumerate(bags)
        for word, count in bag.items()
        for use in range(count)
    ]
    has = np.zeros((len(bags), len(columns)))
    has[[row for row, _ in cells], [column for _, column in cells]] = 1
    lengths = has.sum(axis=1)
    agreement = 2 * (has @ has.T) / np.maximum(lengths[:, None] + _LONGER * lengths, 1)
    return int((agreement @ np.exp(scores)).argmax())
