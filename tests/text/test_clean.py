import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.text.clean import SENTENCE_END, CleaningRules, clean_text, has_word, one_line, plain

RULES = CleaningRules()


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("good<br />bad", "good\nbad"),
        ("good<br /><br /> bad", "good\n\nbad"),
        ("<p>One.</p><p>Two.</p>", "One.\n\nTwo."),
        ('see<a href="http://x.org/?a=1">this</a>now', "see this now"),
        ("<note>kept</note>", "kept"),
        ("a<!-- hidden -->b<script>if (a<b) go()</script>c", "a b c"),
        ("salt &amp; pepper &#233; &#x41; &quot;", 'salt & pepper é A "'),
        ("twice &amp;amp; &lt;br /&gt;over", "twice &\nover"),
        ("a&nbsp;b", "a b"),
        ("Cafe\u0301", "Café"),
        (" a \t b\u00a0\u3000c ", "a b c"),
        ("a \r\nb\n \n\n\nc\u2028d", "a\nb\n\nc\nd"),
        ("\ufeffso\u00adft\x00\x07 \u200eone", "soft one"),
        (f"One.{SENTENCE_END}Two.{SENTENCE_END}", f"One.{SENTENCE_END}Two.{SENTENCE_END}"),
    ],
)
def test_cleaning(text, clean):
    assert clean_text(text, RULES) == clean


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "a<b and c>d",
        "if x<y and z=1 or w>2",
        "I <3 it >.<",
        "press <Enter>, or write to <me@example.org>",
        "R&D, this&nothing; ?a=1&copy=2",
        "می\u200cخواهم",
        "क्\u200dष",
        "👩\u200d🔬",
        "x² ½ Ａ",
    ],
)
def test_what_only_looks_dirty_stays(text):
    assert clean_text(text, RULES) == text


def test_markup_can_be_kept():
    assert clean_text("<b>a</b>  &amp;", CleaningRules(markup=False)) == "<b>a</b> &amp;"


@given(st.lists(st.text(max_size=3) | st.sampled_from(["<", ">", "br", "&", "amp;", "lt;", " "])))
def test_cleaning_twice_changes_nothing(parts):
    once = clean_text("".join(parts), RULES)
    assert clean_text(once, RULES) == once


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't  STOP,\nnow!", "dont stop now"),
        ("„Straße“ – Cafe\u0301…", "strasse café"),
        ("नमस्ते, दुनिया।", "नमस्ते दुनिया"),
        ("ไม่ดี!", "ไม่ดี"),
        ("مَرْحَبًا؟ می\u200cروم", "مَرْحَبًا می\u200cروم"),
        ("你好，世界。", "你好世界"),
        ("fine ❤️ 👩\u200d🔬", "fine"),
        (f"One.{SENTENCE_END}Two.{SENTENCE_END}", "one two"),
    ],
)
def test_plain(text, expected):
    assert plain(text) == expected


@given(st.text(st.characters() | st.sampled_from(" \n\t\xa0")))
def test_one_line_has_the_same_words(text):
    assert one_line(text) == " ".join(text.split())


def test_has_word():
    assert all(map(has_word, ["007", "是", "- a"]))
    assert not any(map(has_word, ["", " ", "?!", "___", "🙂"]))
