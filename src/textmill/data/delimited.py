"""Records from text with separators: which separator it has, and what its quotes mean."""

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from textmill.data.columns import HEAD_ROWS, named_header
from textmill.data.files import DataFile, Unsuitable
from textmill.data.rows import Record
from textmill.data.settings import DataSettings
from textmill.text.lines import LINE_LIMIT

_SEPARATORS = "\t;|,"  # a tie goes to the one that is rarer in prose
_BY_SUFFIX = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_HEAD_CHARACTERS = 2_000_000
_QUOTES_JUDGED = 2_000  # records

_CELL = r'(?:"(?:[^"]++|"")*+"|[^"\t]*+)'
_WELL_QUOTED = re.compile(rf"{_CELL}(?:\t{_CELL})*+")
_WRAPPED = re.compile('"[^"]*"')
_BARE_TEXT = re.compile(r"(?:^|\t)(?!NA\b|TRUE\b|FALSE\b|True\b|False\b)[^\t\d]*?[^\W\d]")
_BROKEN_QUOTES = "a quote is not closed, or a quote or line break is not wrapped in quotes"


class _Fit(NamedTuple):
    """How well a separator suits the first lines of a file."""

    named: bool  # it gives a header with the columns that were asked for by name
    even: float  # the share of records that it divides into the same number of cells


def read_delimited(file: DataFile, settings: DataSettings) -> Iterator[Record]:
    lines = table_lines(file, settings)
    head = _head(lines)
    candidates, first = _SEPARATORS, 1
    if head and (declared := re.fullmatch(r'"?sep=(.)"?', head[0])):  # a line that Excel obeys
        candidates, head, first = declared[1], head[1:], 2
    quoted_tabs = settings.quotes
    if quoted_tabs is None:
        quoted_tabs = _tabs_are_quoted(head, table_lines(file, settings))

    def records(some: Iterable[str], separator: str) -> Iterator[Record]:
        if separator == "\t" and not quoted_tabs:
            return (Record(n, line.split("\t")) for n, line in enumerate(some, first))
        return (record for record, _ in _quoted_records(some, separator, first))

    fits = {each: _fit(list(records(head, each)), settings) for each in candidates}
    return records(itertools.chain(head, lines), _best_separator(file, fits))


def table_lines(file: DataFile, settings: DataSettings) -> Iterator[str]:
    lines = file.lines(settings)
    head = list(itertools.islice(lines, 2))
    # Excel for the Mac can end every row with CR alone.
    return iter(head[0].split("\r")) if len(head) == 1 else itertools.chain(head, lines)


def _best_separator(file: DataFile, fits: dict[str, _Fit]) -> str:
    usual = _BY_SUFFIX.get(file.suffix)
    if len(fits) > 1 and usual is None:
        # Prose has commas too, so a file that is not named like a table must show that it is one.
        fits = {s: fit for s, fit in fits.items() if fit.named or (s == "\t" and fit.even > 0.5)}
    if not fits:
        raise Unsuitable(
            f"{file.name} is not a table with the wanted columns. A table's name ends in .csv "
            "or .tsv; two parallel files are given as a.de,a.en; plain text suits --task embed."
        )
    best = max(fits, key=lambda separator: fits[separator])
    if usual in fits and fits[usual].named == fits[best].named:
        one_column = not fits[best].even
        if one_column or (usual == "\t" and fits[usual].even > 0.5):
            return usual
    return best


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line) + 1
        if len(head) >= 5 * HEAD_ROWS or size > _HEAD_CHARACTERS:
            break
    return head


def _fit(records: list[Record], settings: DataSettings) -> _Fit:
    records = [record for record in records if any(record.cells)]
    widths = Counter(len(record.cells) for record in records if not record.fault)
    undivided = widths.pop(1, 0)
    header = named_header(records, settings)
    if header is not None:
        return _Fit(True, widths[len(records[header].cells)] / len(records))
    even = max(widths.values(), default=0)
    return _Fit(False, even / len(records) if even > undivided / 3 else 0)


def _quoted_records(
    lines: Iterable[str], separator: str, first: int = 1
) -> Iterator[tuple[Record, list[str]]]:
    """Each record with its lines. A stray quote costs its own line, not the lines it swallowed."""
    csv.field_size_limit(max(csv.field_size_limit(), LINE_LIMIT))
    source = iter(lines)
    again: deque[str] = deque()

    def continued(taken: list[str]) -> Iterator[str]:
        yield f"{taken[0]}\n"
        while (line := again.popleft() if again else next(source, None)) is not None:
            taken.append(line)
            yield f"{line}\n"

    number = first
    while (line := again.popleft() if again else next(source, None)) is not None:
        taken = [line]
        if '"' not in line:
            record = Record(number, line.split(separator))
        else:
            reader = csv.reader(
                continued(taken), delimiter=separator, strict=True, skipinitialspace=True
            )
            try:
                record = Record(number, next(reader))
            except csv.Error:
                again.extendleft(reversed(taken[1:]))
                record, taken = Record(number, [line], _BROKEN_QUOTES), [line]
        yield record, taken
        number += len(taken)


def _tabs_are_quoted(head: list[str], lines: Iterator[str]) -> bool:
    """Whether a program wrapped cells in quotes, or the quotes are part of the text.

    Such a program leaves no quote bare, and wraps either all text or only the cells that need it.
    """
    counts = Counter(line.count("\t") for line in head if "\t" in line)
    if not counts:
        return True
    tabs = counts.most_common(1)[0][0]
    judged, bare_text, bare_comma, needless = 0, False, False, False
    for record, taken in _quoted_records(lines, "\t"):
        text = "\n".join(taken)
        if '"' in text:
            if record.fault or not _WELL_QUOTED.fullmatch(text):
                return False
            if any("\t" in cell or "\n" in cell for cell in record.cells):
                # Unless two stray quotes have caught whole rows between them.
                return any(line.count("\t") != tabs for line in taken)
            if any('"' in cell for cell in record.cells):
                return True
            needless |= any(not re.search("[,;]", cell) for cell in _WRAPPED.findall(text))
            text = _WRAPPED.sub("", text)
            if (judged := judged + 1) == _QUOTES_JUDGED:
                break
        bare_comma = bare_comma or "," in text
        bare_text = bare_text or _BARE_TEXT.search(text) is not None
    return judged > 0 and not (bare_text and (needless or bare_comma))
