"""Parquet files written and read a piece at a time, so that memory does not grow with the data."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from textmill.files import written_aside

_GROUP_ROWS = 50_000
_GROUP_CHARACTERS = 8_000_000


class RowWriter:
    """Each row is a source, a target and one more value."""

    def __init__(self, file: pq.ParquetWriter) -> None:
        self._file = file
        self._waiting: list[tuple[str, str, Any]] = []
        self._characters = 0
        self.rows = 0

    def add(self, source: str, target: str, value: object) -> None:
        self._waiting.append((source, target, value))
        self._characters += len(source) + len(target)
        self.rows += 1
        if len(self._waiting) >= _GROUP_ROWS or self._characters >= _GROUP_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        if self._waiting:
            columns = [[row[place] for row in self._waiting] for place in range(3)]
            self._file.write_table(pa.table(columns, schema=self._file.schema))
            self._waiting, self._characters = [], 0


@contextmanager
def writing_rows(path: Path, name: str, kind: str) -> Iterator[RowWriter]:
    """`name` and `kind` describe the third column."""
    schema = pa.schema({"source": "string", "target": "string", name: kind})
    with (
        written_aside(path) as draft,
        pq.ParquetWriter(draft, schema, use_dictionary=False, write_statistics=False) as file,
    ):
        writer = RowWriter(file)
        yield writer
        writer.flush()


def read_rows(path: Path) -> Iterator[tuple[str, str, Any]]:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            columns = file.read_row_group(group).columns
            yield from zip(*(column.to_pylist() for column in columns), strict=True)
