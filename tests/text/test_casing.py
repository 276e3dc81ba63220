import pytest

from textmill.text.casing import Casing, folded

TEXTS = [
    "So I like green tea. Tea is what I drink in London, and the tea there is GREAT or great.",
    "Der grüne Tee schmeckt.",
]
CASING = Casing.learn(TEXTS, ["Good tea", "Bad tea", "so so"])


@pytest.mark.parametrize(
    ("output", "source", "restored"),
    [
        ("great tea, i think", "", "Great tea, I think"),
        ("the best in london! so great. buy it", "", "The best in London! So great. Buy it"),
        ("guter tee", "", "Guter Tee"),
        ("lipton wins", "I tried Lipton today.", "Lipton wins"),
        ("love lipton", "I tried Lipton today.", "Love Lipton"),
        ("iphone case", "For my iPhone.", "iPhone case"),
        ("my tea", "Tea is nice.", "My tea"),
        ('"great" u.s. tea', "", '"Great" u.s. tea'),
        ("绿茶", "", "绿茶"),
    ],
)
def test_capitals_come_back(output, source, restored):
    assert CASING.restore(output, source) == restored


def test_targets_in_lower_case_teach_no_first_capital():
    assert Casing.learn(TEXTS, ["good tea"]).restore("tea in london", "") == "tea in London"


def test_the_turkish_capital_keeps_its_dot():
    assert folded("İyi ÇAY") == "İyi çay"
