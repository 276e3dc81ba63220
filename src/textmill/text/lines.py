"""Bytes to lines of text. Only LF or CRLF ends a line, so parallel files stay aligned."""

import codecs
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from textmill.errors import UserError

LINE_LIMIT = 10_000_000  # characters, in a line or in a whole document

# Decoding runs ahead of the lines. A bad byte leaves this mark, which no real text holds, so that
# the lines before it are still given and its own is known.
_BAD_BYTE = "\udcff"
codecs.register_error("textmill.mark", lambda error: (_BAD_BYTE, error.end))


def read_lines(file: Path | None, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a file, or of standard input for None, without their ends."""
    if file is None:
        yield from decode_lines(sys.stdin.buffer, "standard input", encoding)
        return
    with open_bytes(file) as stream:
        yield from decode_lines(stream, str(file), encoding)


def read_text(file: Path | None, encoding: str = "utf-8") -> str:
    return join_lines(read_lines(file, encoding), str(file or "standard input"))


def join_lines(lines: Iterator[str], name: str) -> str:
    document = io.StringIO()
    for line in lines:
        document.write(f"{line}\n")
        if document.tell() > LINE_LIMIT + 1:
            raise UserError(f"{name} is over the limit of {LINE_LIMIT:,} characters. Divide it.")
    return document.getvalue().removesuffix("\n")


def open_bytes(file: Path) -> IO[bytes]:
    try:
        return file.open("rb")
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}. Check the path.") from None


def decode_lines(
    stream: IO[bytes], name: str, encoding: str, limit: int = LINE_LIMIT
) -> Iterator[str]:
    try:
        text = io.TextIOWrapper(stream, encoding, errors="textmill.mark", newline="\n")
    except LookupError:
        raise UserError(f"{encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
    number, all_ascii = 0, True
    try:
        while line := text.readline(limit + 2):
            number += 1
            if _BAD_BYTE in line or (number == 1 and _is_utf_16(line)):
                raise _wrong_encoding(name, number, encoding)
            if all_ascii and not (all_ascii := line.isascii()) and _is_utf_8(line, encoding):
                raise _wrong_encoding(name, number, encoding)
            line = line.removesuffix("\n").removesuffix("\r")
            if len(line) > limit:
                raise UserError(
                    f"{name}, line {number}: over the limit of {limit:,} characters in a line. "
                    "Divide it; only LF or CRLF ends a line."
                )
            yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise _wrong_encoding(name, number + 1, encoding) from None
    finally:
        if not stream.closed:
            text.detach()  # the stream is the caller's to close


def _is_utf_16(first_line: str) -> bool:
    """Read as UTF-8, it decodes without a fault, but with a NUL beside each Latin letter."""
    return first_line.count("\0") > max(1, len(first_line) / 3)


def _is_utf_8(accented_line: str, encoding: str) -> bool:
    """Read in a one-byte encoding, it decodes without a fault, but with "Ã¼" for "ü"."""
    raw = accented_line.encode(encoding)
    return len(raw) == len(accented_line) and raw.decode(errors="ignore").encode() == raw


def _wrong_encoding(name: str, line: int, encoding: str) -> UserError:
    return UserError(
        f"{name}, line {line}: this is not {encoding} text. Name its encoding (such as utf-8, "
        "cp1252 or utf-16) with --encoding, or data.encoding in a project."
    )
