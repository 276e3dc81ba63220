"""A row as a reader gives it, and a table's record before its columns are known."""

from typing import NamedTuple


class Row(NamedTuple):
    line: int  # where it starts
    source: str
    target: str = ""
    fault: str = ""  # why it cannot be used; `source` may then hold the whole record


class Record(NamedTuple):
    line: int
    cells: list[str]
    fault: str = ""
