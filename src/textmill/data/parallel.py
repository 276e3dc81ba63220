"""Two text files whose lines correspond. Their names differ only in a mark, such as de and en."""

import itertools
import re
from collections.abc import Iterator, Sequence

from textmill.data.files import DataFile
from textmill.data.rows import Row
from textmill.data.settings import DataSettings
from textmill.errors import UserError

_LETTER = r"[^\W\d_]"


def marks_of(source: DataFile, target: DataFile) -> tuple[str, str]:
    """The parts in which two names differ: de and en for `train.de.gz` and `train.en.gz`."""
    one, other = (re.findall(r"[^\W_]+|.", file.unpacked_name) for file in (source, target))
    if one == other:
        raise UserError(
            f"Both parallel files are called {source.name}. Name them apart, as in a.de and a.en."
        )
    start = _alike(one, other)
    end = _alike(one[start:][::-1], other[start:][::-1])
    first, second = ("".join(parts[start : len(parts) - end]) for parts in (one, other))
    if first and second and target.unpacked_name in _renamed(source, first, second):
        return first, second
    return source.unpacked_name, target.unpacked_name


def pair_up(
    files: Sequence[DataFile], source: str, target: str
) -> tuple[list[tuple[DataFile, DataFile]], list[DataFile]]:
    """The pairs, and the files without a partner."""
    by_name = {file.unpacked_name: file for file in files}
    pairs, paired = [], set()
    for file in files:
        partners = (by_name.get(name) for name in _renamed(file, source, target))
        partner = next((found for found in partners if found and found not in paired), None)
        if partner and file not in paired:
            pairs.append((file, partner))
            paired |= {file, partner}
    return pairs, [file for file in files if file not in paired]


def missing_partner(file: DataFile, source: str, target: str) -> str | None:
    """The name that a file's partner would have, if the file is named like the pairs."""
    return next(
        itertools.chain(_renamed(file, source, target), _renamed(file, target, source)), None
    )


def _alike(one: list[str], other: list[str]) -> int:
    pairs = zip(one, other, strict=False)
    return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))


def _renamed(file: DataFile, old: str, new: str) -> Iterator[str]:
    # From the right, for names such as news.de-en.de.
    name = file.unpacked_name
    for mark in reversed(list(re.finditer(f"(?<!{_LETTER}){re.escape(old)}(?!{_LETTER})", name))):
        yield name[: mark.start()] + new + name[mark.end() :]


def _lines(file: DataFile, settings: DataSettings) -> Iterator[str]:
    lines = file.lines(settings)
    head = list(itertools.islice(lines, 2))
    if len(head) == 1 and "\r" in head[0].strip():
        raise UserError(f"{file.name} ends its lines with CR alone. Save it with LF or CRLF.")
    return itertools.chain(head, lines)


def read_parallel(source: DataFile, target: DataFile, settings: DataSettings) -> Iterator[Row]:
    sides = [_lines(file, settings) for file in (source, target)]
    pairs = itertools.zip_longest(*sides)
    for number, (one, other) in enumerate(pairs, 1):
        if one is not None and other is not None:
            one, other = one.strip(), other.strip()
            if one or other:
                yield Row(number, one, other)
        elif (one or other or "").strip():  # blank lines at the end of one file shift nothing
            counts = [sum(1 for _ in file.lines(settings)) for file in (source, target)]
            raise UserError(
                f"{source.name} has {counts[0]} lines and {target.name} has {counts[1]}. Parallel "
                "files need a line each for every pair: find where they fall out of step."
            )
