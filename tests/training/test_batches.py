import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textmill.training.batches import count_batches, make_batch, plan_epoch
from textmill.training.pairs import Pairs, Rows
from textmill.training.settings import LoopSettings


def pairs_of(lengths):
    return Pairs(
        Rows.of([[5] * source for source, _ in lengths]),
        Rows.of([[6] * (target + 1) for _, target in lengths]),
    )


@given(
    st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=60),
    st.integers(1, 100),
    st.none() | st.integers(1, 9),
    st.booleans(),
)
def test_an_epoch_holds_each_row_once_within_the_limits(lengths, tokens, rows, bucketed):
    pairs = pairs_of(lengths)
    settings = LoopSettings(batch_tokens=tokens, batch_rows=rows, bucketed=bucketed)
    plan = plan_epoch(pairs, settings, epoch=3)
    assert sorted(np.concatenate(plan)) == list(range(len(lengths)))
    assert len(plan) == count_batches(pairs, settings)
    for chosen in plan:
        batch = make_batch(pairs, chosen)
        assert len(chosen) == 1 or max(batch.source.size, batch.target.size) <= tokens
        assert len(chosen) <= (rows or len(lengths))


def test_batches_hold_rows_of_one_length_and_change_with_epoch_and_seed():
    pairs = pairs_of([(2, 2), (9, 2), (2, 5)] * 20)

    def plan(epoch, seed=1):
        settings = LoopSettings(batch_tokens=None, batch_rows=10, seed=seed)
        return [rows.tolist() for rows in plan_epoch(pairs, settings, epoch)]

    assert all(len({row % 3 for row in rows}) == 1 for rows in plan(1))
    assert plan(1) == plan(1)
    assert sorted(map(sorted, plan(1))) != sorted(map(sorted, plan(2)))
    assert plan(1) != plan(1, seed=2)


def test_the_decoder_reads_the_labels_shifted_behind_the_start_marker():
    pairs = Pairs(Rows.of([[7], [8, 9, 4]]), Rows.of([[2, 5, 6, 3], [2, 7, 3]]))
    batch = make_batch(pairs, np.array([1, 0]))
    assert batch.source.tolist() == [[8, 9, 4], [7, 0, 0]]
    assert batch.target.tolist() == [[2, 7, 0], [2, 5, 6]]
    assert batch.target_lengths.tolist() == [2, 3]
    assert batch.labels.tolist() == [7, 3, 5, 6, 3]
    assert all(part.dtype == np.int32 for part in batch)
