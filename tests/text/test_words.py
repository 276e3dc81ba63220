import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.text.words import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello, well-known WORLD_2!", "hello well known world 2"),
        ("Don’t touch the 'dogs' bowl', l'eau", "don't touch the dogs bowl l'eau"),
        ("Gru\u0308ße İstanbul ΟΔΟΣ", "grüße istanbul οδος"),
        ("हिन्दी भाषा। مَرْحَبًا", "हिन्दी भाषा مَرْحَبًا"),
        ("我们用Python写。カタ", "我 们 用 python 写 カ タ"),
        ("ที่นี่ ๒๕", "ที่ นี่ ๒๕"),
        ("한국어 문장", "한국어 문장"),
        ("co\u00adoperate zero\u200bwidth", "cooperate zero width"),
        ("❤️ - 🙂 ''", ""),
        ("one\x1etwo\bthree", "one two three"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_segmented_text_keeps_its_words():
    assert words("我们 喜欢 咖啡。", segmented=True) == ["我们", "喜欢", "咖啡"]


@given(st.text(st.characters(max_codepoint=127)))
def test_no_ascii_letter_or_digit_is_lost(text):
    assert "".join(words(text)).replace("'", "") == "".join(filter(str.isalnum, text.lower()))
