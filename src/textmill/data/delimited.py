"""Records from text with separators: which separator it has, and what its quotes mean."""

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator

from textmill.data.columns import HEAD_ROWS, named_header
from textmill.data.files import DataFile, Unsuitable
from textmill.data.rows import Record
from textmill.data.settings import DataSettings
from textmill.errors import UserError
from textmill.text.lines import LINE_LIMIT

_SEPARATORS = "\t;|,"  # a tie goes to the one that is rarer in prose
_BY_SUFFIX = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_HEAD_CHARACTERS = 2_000_000
_QUOTES_JUDGED = 2_000  # records

_CELL = r'(?:"(?:[^"]++|"")*+"|[^"\t]*+)'
_WELL_QUOTED = re.compile(rf"{_CELL}(?:\t{_CELL})*+")
_BROKEN_QUOTES = "a quote is not closed, or a quote or line break is not wrapped in quotes"


def read_delimited(file: DataFile, settings: DataSettings) -> Iterator[Record]:
    lines = refuse_cr_line_ends(file.lines(settings), file.name)
    head = _head(lines)
    candidates, first = _SEPARATORS, 1
    if head and (declared := re.fullmatch(r'"?sep=(.)"?', head[0])):  # a line that Excel obeys
        candidates, head, first = declared[1], head[1:], 2
    quoted_tabs = settings.quotes
    if quoted_tabs is None:
        quoted_tabs = any("\t" in line for line in head) and _tabs_are_quoted(file, settings)

    def records(some: Iterable[str], separator: str) -> Iterator[Record]:
        if separator == "\t" and not quoted_tabs:
            return (Record(n, line.split("\t")) for n, line in enumerate(some, first))
        return (record for record, _ in _quoted_records(some, separator, first))

    usual = _BY_SUFFIX.get(file.suffix)
    fits = {each: _fit(list(records(head, each)), settings) for each in candidates}
    if usual is None and len(fits) > 1:
        # Prose has commas too, so a file that is not named like a table must show that it is one.
        fits = {
            each: fit for each, fit in fits.items() if fit[0] or (each == "\t" and fit[1] > 0.5)
        }
        if not fits:
            raise Unsuitable(
                f"{file.name} is not a table with the wanted columns. A table's name ends in .csv "
                "or .tsv; two parallel files are given as a.de,a.en; plain text suits --task embed."
            )
    separator = max(fits, key=lambda each: fits[each])
    if usual in fits and (
        fits[usual] == fits[separator] == (fits[usual][0], 0)
        or (usual == "\t" and fits[usual] > (fits[separator][0], 0.5))
    ):
        separator = usual
    return records(itertools.chain(head, lines), separator)


def refuse_cr_line_ends(lines: Iterator[str], name: str) -> Iterator[str]:
    head = list(itertools.islice(lines, 2))
    if len(head) == 1 and "\r" in head[0].strip():
        raise UserError(
            f"{name} ends its lines with CR alone, as old Macs did. Save it with LF or CRLF line "
            "ends (in Excel, as CSV UTF-8)."
        )
    return itertools.chain(head, lines)


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line) + 1
        if len(head) >= 5 * HEAD_ROWS or size > _HEAD_CHARACTERS:
            break
    return head


def _fit(records: list[Record], settings: DataSettings) -> tuple[bool, float]:
    """Whether the named columns are there, and the share of records of one width above 1."""
    records = [record for record in records if any(record.cells)]
    widths = Counter(len(r.cells) for r in records if len(r.cells) > 1 and not r.fault)
    header = named_header(records, settings)
    agreeing = max(widths.values(), default=0)
    if header is not None:
        agreeing = widths[len(records[header].cells)]
    return header is not None, agreeing / max(1, len(records))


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


def _tabs_are_quoted(file: DataFile, settings: DataSettings) -> bool:
    """Whether a program wrapped cells in quotes, or the quotes are part of the text.

    Such a program leaves no quote bare, and wraps either all text or only the cells that need it.
    """
    lines = itertools.dropwhile(lambda line: '"' not in line, file.lines(settings))
    judged = wrapped = with_comma = bare_comma = fully_wrapped = filled = 0
    for record, taken in _quoted_records(lines, "\t"):
        text = "\n".join(taken)
        filled += any(record.cells)
        if '"' not in text:
            bare_comma += "," in text
            continue
        if record.fault or not _WELL_QUOTED.fullmatch(text):
            return False
        if any(re.search('["\t\n]', cell) for cell in record.cells):
            return True
        cells = text.split("\t")
        quoted = [cell for cell in cells if cell.startswith('"')]
        wrapped += len(quoted)
        with_comma += sum("," in cell or ";" in cell for cell in quoted)
        fully_wrapped += all(cell in quoted or not re.search(r"[a-z]", cell) for cell in cells)
        if (judged := judged + 1) == _QUOTES_JUDGED:
            break
    starts_wrapped = any('"' in line for line in itertools.islice(file.lines(settings), 2))
    all_text = starts_wrapped and fully_wrapped == filled
    return wrapped > 0 and (all_text or (with_comma == wrapped and not bare_comma))
