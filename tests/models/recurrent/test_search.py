from itertools import product

import numpy as np
import pytest

from textmill.models.recurrent.search import search
from textmill.text.tokenizer import END, RESERVED, START

A, B, SIZE = RESERVED, RESERVED + 1, RESERVED + 2


def tables(count, seed=0):
    """For each source, log-probabilities by position and previous id."""
    logits = np.random.default_rng(seed).normal(size=(count, 8, SIZE, SIZE)) * 2
    return logits - np.log(np.exp(logits).sum(-1, keepdims=True))


def run(table, beam, penalty=0.0, max_tokens=4):
    def step(previous, state):
        source, position = state
        return table[source, position, previous], (source, position + 1)

    state = np.arange(len(table)), np.zeros(len(table), int)
    return search(step, state, beam, penalty, max_tokens)


def test_a_beam_of_1_is_greedy():
    def greedy(table):
        ids = [START]
        for position in range(5):
            allowed = [A, B, END] if position else [A, B]
            ids.append(max(allowed, key=table[position, ids[-1]].__getitem__))
            if ids[-1] == END:
                break
        return ids[1:-1], ids[-1] == END

    table = tables(40)
    found = run(table, beam=1, penalty=1.0)
    assert found == [greedy(one) for one in table]
    assert {result.finished for result in found} == {True, False}


@pytest.mark.parametrize("penalty", [0.0, 1.0])
def test_a_wide_beam_finds_the_best_of_all_outputs(penalty):
    def best(table):
        def score(ids):
            steps = enumerate(zip([START, *ids], [*ids, END], strict=True))
            return sum(table[n, a, b] for n, (a, b) in steps) / (len(ids) + 1) ** penalty

        return max((list(ids) for n in range(1, 5) for ids in product([A, B], repeat=n)), key=score)

    table = tables(20)
    assert run(table, 64, penalty) == [(best(one), True) for one in table]


def test_a_beam_gets_past_a_tempting_first_word():
    table = np.full((1, 8, SIZE, SIZE), 1e-9)
    table[0, :, START, [A, B]] = [[0.6], [0.4]]
    table[0, :, A, [A, B, END]] = [[0.3], [0.3], [0.4]]
    table[0, :, B, END] = 1
    assert run(np.log(table), beam=1) == [([A], True)]
    assert run(np.log(table), beam=2) == [([B], True)]


def test_an_output_does_not_depend_on_the_other_sources():
    table = tables(10)
    assert run(table, 3, 1.0) == [run(one[None], 3, 1.0)[0] for one in table]
