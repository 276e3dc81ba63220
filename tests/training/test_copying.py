import numpy as np
from support.networks import random_pairs

from textmill.text.tokenizer import END, START, UNKNOWN
from textmill.training.copying import copying_pairs
from textmill.training.pairs import Pairs, Rows


def is_inside(part, whole):
    return any(whole[start : start + len(part)] == part for start in range(len(whole) + 1))


def test_a_target_is_a_stretch_of_a_window_that_grows_to_the_whole_source():
    sources = [[*range(10, 10 + length), END] for length in (0, 1, 5, 60)]
    pairs = Pairs(Rows.of(sources), random_pairs(4).target)
    longest = []
    for progress in (0, 0.05, 0.1495):
        copying = copying_pairs(pairs, np.arange(4), progress, (1, 2))
        for row, source in enumerate(sources):
            *window, end = copying.source.row(row)
            start, *stretch, last = copying.target.row(row)
            assert (start, last, end) == (START, END, END)
            assert is_inside(stretch, window) and is_inside(window, source)
            assert bool(stretch) == bool(row)
        longest.append(len(window))
    assert longest[0] < longest[1] < longest[2] == 60


def test_later_some_rows_have_a_gap_that_the_target_fills():
    source = [*range(10, 50), END]
    pairs = Pairs(Rows.of([source] * 40), random_pairs(40).target)
    copying = copying_pairs(pairs, np.arange(40), 0.9, (1, 2))
    gaps = [row for row in range(40) if copying.target.row(row)[0] == UNKNOWN]
    assert 10 < len(gaps) < 35
    for row in gaps:
        shown = copying.source.row(row)
        place = shown.index(UNKNOWN)
        assert shown[:place] + copying.target.row(row)[1:-1] + shown[place + 1 :] == source
