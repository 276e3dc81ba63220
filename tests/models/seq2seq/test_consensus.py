import pytest

from textmill.models.seq2seq.consensus import most_agreed


@pytest.mark.parametrize(
    ("outputs", "place"),
    [
        (["Yum", "Great tea", "Great green tea!", "Green TEA", "great, green"], 2),
        (["good good good", "good tea", "tea"], 1),
        (["好", "绿茶", "好绿茶", "绿"], 2),
        (["", "!"], 0),
        (["one", "two"], 0),
    ],
)
def test_the_output_most_like_the_others_is_kept_and_a_tie_keeps_the_likeliest(outputs, place):
    assert most_agreed(outputs, [-1.0] * len(outputs)) == place


def test_a_likely_output_outweighs_unlikely_ones_that_agree():
    assert most_agreed(["tea", "bad coffee", "coffee bad"], [-0.1, -3, -3]) == 0
