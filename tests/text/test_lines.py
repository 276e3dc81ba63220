import io
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.errors import UserError
from textmill.text.lines import LINE_LIMIT, decode_lines, read_lines, read_text


def decoded(data, encoding="utf-8"):
    return list(decode_lines(io.BytesIO(data), "a.txt", encoding))


def test_only_lf_or_crlf_ends_a_line():
    text = "\ufeffa\u2028b\r\n\nc\rd\x0b\x85e"
    assert decoded(text.encode()) == ["a\u2028b", "", "c\rd\x0b\x85e"]


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n\ufeff"))),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-16", "utf-32"]),
)
def test_lines_come_back_as_written(lines, end, encoding):
    assert decoded("".join(line + end for line in lines).encode(encoding), encoding) == lines


@pytest.mark.parametrize(
    ("data", "encoding", "line"),
    [
        (b"fine\n" * 5000 + "süß\n".encode("cp1252"), "utf-8", 5001),
        ("hello\n".encode("utf-16"), "utf-8", 1),
        ("hello\n".encode("utf-16-le"), "utf-8", 1),
        ("süß\n".encode("utf-8-sig"), "cp1252", 1),
        ("fine\nsüß\n".encode(), "cp1252", 2),
        (b"hello\n", "utf-16", 1),
    ],
    ids=["late", "utf-16", "unmarked", "marked", "utf-8", "not utf-16"],
)
def test_a_wrong_encoding_is_refused_with_its_line(data, encoding, line):
    with pytest.raises(UserError, match=f"a.txt, line {line}: this is not {encoding}"):
        decoded(data, encoding)


@pytest.mark.parametrize("encoding", ["utf-9", "base64"])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(UserError, match=f"'{encoding}' is not an encoding"):
        decoded(b"a", encoding)


def test_an_endless_line_is_refused_without_reading_it_all():
    stream = io.BytesIO(b"a\n" + b"x" * (2 * LINE_LIMIT))
    with pytest.raises(UserError, match="line 2: over the limit"):
        list(decode_lines(stream, "a.txt", "utf-8"))
    assert stream.tell() < 1.1 * LINE_LIMIT


def test_standard_input_stays_open(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("ä\r\nb".encode()), "ascii"))
    assert list(read_lines(None)) == ["ä", "b"]
    assert not sys.stdin.closed


def test_a_document(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfOne.\r\n\r\nTwo.\r\n")
    assert read_text(tmp_path / "a") == "One.\n\nTwo."
    (tmp_path / "a").write_text(("x" * 999 + "\n") * (LINE_LIMIT // 1000 + 1))
    with pytest.raises(UserError, match="over the limit"):
        read_text(tmp_path / "a")


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "gone", tmp_path):
        with pytest.raises(UserError, match=f"Cannot read {path}"):
            read_text(path)
