import subprocess
import sys
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.text.clean import SENTENCE_END
from textmill.text.sentences import split_sentences

PROSE = [
    "The harbour of Port Ellen reopened on Monday after Storm Ada had closed it for nine days.",
    "Captain Ruiz of the Ferry Company said that the first crossing - a short one - was full.",
    "Repairs to the East Pier will go on until March.",
    "The Island Council expects them to cost more than the whole of last year's budget for roads.",
]


@pytest.mark.parametrize(
    "marked",
    [
        "Lee et al. measured the drift in 2019.|Some sensors, e.g. the older ones, failed at 3.5 "
        "volts.|“We were lucky.”|Dr. Ortiz agreed.",
        'He said "hello.|Then he left.|She said "hi" to me.|It rained.|"Yes."|We stayed.',
        "It began (in May.|Then it stopped.|It came back (twice) later.|Now it is gone.",
        "It began [in May.|Then “it stopped.|It came [sic] back.|Now it is “gone” again.",
        'The shelf was 5" wide.|It fell.|The dogs\' bowl was 6" wide.|It broke.',
        "It was late -- very late.|We left.|They stayed -- all night.|Nobody slept.",
        "It was late — very late.|We left.|They stayed — all night.",
        "Prices were < 5 then.|They rose.|Now they are > 9 everywhere.",
        '"We won. We are glad," he said.|They cheered.',
        "See www.Example.com for the System.Text notes.|They are short.",
        "Call me.|I said no.|You don't.|It starts in May.|We met at 9 p.m. Monday in room no. 5.",
        "Ruf mich.|Das ist, was ich mag.|Er kennt Art. 5 nicht.",
        "It tastes great.|THE PRICE IS HIGH.|BUY IT ANYWAY!",
        "Am 3. Oktober kam z. B. Prof. Meier bzw. Frau Dr. Li zu uns.|Er ging dann.",
        "Jl. Sudirman macet dan ramai.|Harga yang naik menjadi Rp. 5.000 itu mahal.",
        "यह पहला वाक्य है।|वह दूसरा है।",
        "هل أنت هنا؟|نعم.",
        "วันนี้ฝนตกหนักมากตั้งแต่เช้าจนถึงเย็นในกรุงเทพ|พรุ่งนี้อากาศจะดีขึ้นและมีแดดออกทั้งวัน",
    ],
)
def test_sentences_between_spaces(marked):
    assert split_sentences(marked.replace("|", " ")) == marked.split("|")


def test_sentences_without_spaces():
    assert split_sentences("今天下雨。我们在\n家！你呢？")[0] == "今天下雨。"
    assert split_sentences("雨です。家にいます！") == ["雨です。", "家にいます！"]


def test_given_sentences_are_kept_as_given():
    text = f"One. Still one{SENTENCE_END} two\nlines{SENTENCE_END}"
    assert split_sentences(text) == ["One. Still one", "two lines"]


@pytest.mark.parametrize("width", [30, 45, 60, 72, 80, 120])
@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrapped_lines_are_joined_and_a_heading_is_not(width, case, newline):
    sentences = list(map(case, PROSE))
    lines = ["Harbour news", *textwrap.wrap(" ".join(sentences), width)]
    assert split_sentences(newline.join(lines)) == ["Harbour news", *sentences]


def test_a_line_wrapped_at_a_hyphen():
    text = "It is a well-\nknown case of pre-\nand post-war trade."
    assert split_sentences(text) == ["It is a well-known case of pre- and post-war trade."]


def test_wrapped_lines_without_spaces_are_joined_without_one():
    sentences = ["港口在暴风雨过后的第九天终于重新开放了并且第一班渡轮已经满员。"] * 4
    assert split_sentences(textwrap.fill("".join(sentences), 24)) == sentences


@pytest.mark.parametrize(
    "lines",
    [
        ["# Plan", "Three steps:", "- buy flour", "- bake it", "1. First item", "2. Second item"],
        ["The harbour reopened on Monday", "The first crossing was full up", "Repairs go on"],
    ],
)
def test_headings_and_items_stand_alone(lines):
    assert split_sentences("\n".join(lines)) == lines


def test_a_numbered_point_does_not_swallow_the_rest():
    text = f"1) {' '.join(PROSE * 2)} 2) {' '.join(PROSE * 2)}"
    assert len(split_sentences(text)) == 16


def test_a_very_long_paragraph_splits_as_a_short_one_does():
    sentences = [*PROSE, '"We won. We are glad," he said.'] * 300
    assert split_sentences(" ".join(sentences)) == sentences


@given(st.text() | st.text("aB .!?\"'“”()-•1。ก\n\r"))
def test_only_white_space_changes(text):
    sentences = split_sentences(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(len(sentence.splitlines()) == 1 for sentence in sentences)


def test_nothing_heavy_is_imported():
    code = (
        "import sys; from textmill.text.sentences import split_sentences as s; s('It is. So.');"
        "assert not {'nltk', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
