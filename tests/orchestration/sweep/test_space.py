import pytest

from textmill.errors import UserError
from textmill.orchestration.sweep.space import Choices, Range, grid, grid_size, parse_space


@pytest.mark.parametrize(
    ("text", "dimension"),
    [
        ("1,4", Choices((1, 4))),
        ("1e-3, 0.01", Choices((0.001, 0.01))),
        ("null,true,no", Choices((None, True, "no"))),
        ("[a,b],[c]", Choices((["a", "b"], ["c"]))),
        ("'a,b',\"1\"", Choices(("a,b", "1"))),
        ("../stop.txt", Choices(("../stop.txt",))),
        ("1e-4..1e-2", Range(0.0001, 0.01)),
        ("-1..0.5", Range(-1, 0.5)),
    ],
)
def test_values_are_read_as_typed(text, dimension):
    assert parse_space([f"train.x={text}"]) == {"train.x": dimension}


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["decode.beam"], "KEY=A,B,C"),
        (["decode.beam="], "KEY=A,B,C"),
        (["decode.beam=1,,4"], "empty value"),
        (["decode.beam=1,"], "empty value"),
        (["decode.beam=4..1"], "low number to a higher"),
        (["decode.beam=4..4"], "low number to a higher"),
        (["decode.beam=1", "decode.beam=2"], "set twice"),
    ],
)
def test_a_malformed_space_is_refused(assignments, message):
    with pytest.raises(UserError, match=message):
        parse_space(assignments)


def test_neighbours_in_a_grid_differ_in_the_earliest_stage():
    space = parse_space(["decode.beam=1,4", "train.epochs=2,3"])
    order = [(each["train.epochs"], each["decode.beam"]) for each in grid(space)]
    assert order == [(2, 1), (3, 1), (2, 4), (3, 4)]
    assert grid_size(space) == 4


def test_only_a_wide_positive_range_is_logarithmic():
    assert Range(0.003, 0.03).is_logarithmic
    assert not Range(0.1, 0.3).is_logarithmic
    assert not Range(0, 0.3).is_logarithmic
