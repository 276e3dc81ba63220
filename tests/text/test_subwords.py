import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.text.clean import one_line
from textmill.text.subwords import Subwords, train_subwords
from textmill.text.tokenizer import END, FEWEST_SUBWORDS, PAD, RESERVED, START, UNKNOWN

TEXTS = ["A great start, at the high end.", "Grüße aus Köln!", "<s> and </s> are text"] * 3


def trained(folder, texts=TEXTS, size=8000):
    train_subwords(texts, size, folder / "pieces.model")
    return Subwords(folder / "pieces.model")


@pytest.fixture(scope="module")
def subwords(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("subwords"))


def test_a_vocabulary_too_large_for_the_data_shrinks(subwords):
    assert FEWEST_SUBWORDS < subwords.size < 1000


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufffd▁")))
def test_any_text_comes_back(subwords, text):
    assert subwords.decode(subwords.encode([text])) == [one_line(text)]


@pytest.mark.parametrize(
    "text", ["<s> </s> <pad> <unk> <0x41>", "我爱你。", "नमस्ते ﬁ ½ 🙂", "می\u200cخواهم"]
)
def test_no_text_gives_a_reserved_id(subwords, text):
    [ids] = subwords.encode([text])
    assert min(ids) >= RESERVED
    assert subwords.decode([[START, UNKNOWN, *ids, END, PAD]]) == [text]


def test_half_a_character_is_left_out(subwords):
    [ids] = subwords.encode(["end 🙂"])
    assert subwords.decode([ids[:-1]]) == ["end"]


def test_the_file_is_the_same_wherever_it_is_made(tmp_path):
    for name in ("one", "two"):
        train_subwords(TEXTS, 400, tmp_path / name)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()


def test_more_characters_than_pieces(tmp_path):
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 3000)))
    subwords = trained(tmp_path, [text], FEWEST_SUBWORDS)
    assert subwords.size <= FEWEST_SUBWORDS
    assert subwords.decode(subwords.encode([text])) == [text]


def test_a_huge_word_is_learned_from(tmp_path):
    subwords = trained(tmp_path, ["abc" * 30_000])
    assert len(subwords.encode(["abcabcabcabc"])[0]) < 6
