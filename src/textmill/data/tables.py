"""Rows from tables of cells: text with separators, and Excel workbooks."""

import datetime
import itertools
import logging
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from textmill.data.columns import HEAD_ROWS, Columns, find_header, is_known_header, usual_width
from textmill.data.files import DataFile, Unsuitable
from textmill.data.rows import Record, Row

log = logging.getLogger(__name__)


class Table:
    def __init__(self, name: str, records: Iterator[Record], columns: Columns) -> None:
        self._name = name
        self._rest = (record for record in records if any(map(str.strip, record.cells)))
        self._head = list(itertools.islice(self._rest, HEAD_ROWS))
        self._titles = 0
        self.header: list[str] | None = None
        if not self._head:
            return
        place = find_header(name, self._head, columns)
        if place is not None:
            self._titles, self.header = place, self._head[place].cells
            del self._head[: place + 1]
        names = self.header or [""] * usual_width(self._head)
        self._places = columns.choose(name, names)
        self._width = len(names)

    def rows(self) -> Iterator[Row]:
        if not self._head:
            return
        if self._titles:
            log.info("%s: passing over %d title rows above the header.", self._name, self._titles)
        header, width, needed = self.header, self._width, max(self._places) + 1
        if header is None and is_known_header(self._head[0].cells):
            header = self._head[0].cells
        source, target = self._places[0], self._places[1] if len(self._places) > 1 else None
        for line, cells, fault in itertools.chain(self._head, self._rest):
            if cells == header:
                fault = "a header, not data"
            elif len(cells) != width and not fault:
                if len(cells) < needed:
                    fault = "too few cells"
                elif any(map(str.strip, cells[width:])):
                    fault = "too many cells: a separator is not wrapped in quotes"
            if fault:
                yield Row(line, " | ".join(cells), "", fault)
            else:
                yield Row(
                    line, cells[source].strip(), "" if target is None else cells[target].strip()
                )


def read_workbook(file: DataFile, columns: Columns, not_read: dict[str, str]) -> Iterator[Row]:
    """The first visible sheet that has the columns, and any later ones with the same header."""
    import openpyxl

    with file.seekable(columns.settings) as stream:
        file.check_archive(zipfile.ZipFile(stream), columns.settings)
        try:
            with warnings.catch_warnings(action="ignore"):  # of styles, which do not matter here
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            yield from _sheets(file.name, book, columns, not_read)
        except (KeyError, ValueError, SyntaxError) as error:
            raise file.damaged(error) from None


def _sheets(file: str, book: Any, columns: Columns, not_read: dict[str, str]) -> Iterator[Row]:
    first: Table | None = None
    refusals: dict[str, Unsuitable] = {}
    for sheet in book.worksheets:
        name = f"{file}, sheet {sheet.title}"
        try:
            if sheet.sheet_state != "visible":
                raise Unsuitable(f"{name} is hidden.")
            table = Table(name, _records(sheet), columns)
            rows = table.rows()
            if (row := next(rows, None)) is None:
                continue
            if first and (table.header is None or table.header != first.header):
                raise Unsuitable(f"{name} does not have the header of the sheet that was read.")
        except Unsuitable as refusal:
            refusals[name] = refusal
            continue
        first = first or table
        yield row
        yield from rows
    if refusals and not first:
        raise next(iter(refusals.values()))
    not_read.update({name: str(refusal) for name, refusal in refusals.items()})


def _records(sheet: Any) -> Iterator[Record]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs declare too few rows
    for line, cells in enumerate(sheet.iter_rows(), 1):
        yield Record(line, [unescape(_typed(cell)).replace("\r\n", "\n") for cell in cells])


def _typed(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # an error, such as #NAME?
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return f"{value:.15g}" if isinstance(value, float) else str(value)
