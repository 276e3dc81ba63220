"""Rows from records with named fields: JSON Lines, a JSON array, and Parquet.

A list as the source is its sentences. A list as the target is several references, a row each.
A field within a field is named with a dot, as in `translation.de`.
"""

import itertools
import json
from collections.abc import Iterator, Mapping
from typing import Any

from textmill.data.columns import HEAD_ROWS, Columns
from textmill.data.delimited import table_lines
from textmill.data.files import DataFile, Unsuitable
from textmill.data.rows import Row
from textmill.data.settings import DataSettings
from textmill.text.clean import SENTENCE_END
from textmill.text.lines import join_lines

# Numbers stay as they were typed. pandas and Python write NaN for a missing value.
_JSON = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def read_json(file: DataFile, columns: Columns) -> Iterator[Row]:
    items = _json_items(file, columns.settings)
    head = list(itertools.islice(items, HEAD_ROWS))
    names = list({name: None for _, item in head if isinstance(item, dict) for name in item})
    if not head:
        return
    if not names:
        raise Unsuitable(
            f"{file.name}, line {head[0][0]}: not a JSON object on one line. Write each row as "
            '{"source": "...", "target": "..."} on a line of its own.'
        )
    wanted = [names[place] for place in columns.choose(file.name, names)]
    for line, item in itertools.chain(head, items):
        if isinstance(item, dict):
            yield from _rows(line, *map(item.get, wanted))
        else:
            yield Row(line, item, "", "not a JSON object on one line")


def read_parquet(file: DataFile, columns: Columns) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with file.seekable(columns.settings) as stream:
        try:
            table = pq.ParquetFile(stream)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            file.check_unpacked(sum(group.total_byte_size for group in groups), columns.settings)
            names = table.schema_arrow.empty_table().flatten().column_names
            wanted = [names[place] for place in columns.choose(file.name, names)]
            lines = itertools.count(1)
            for batch in table.iter_batches(1_000, columns=wanted):
                flat = pa.Table.from_batches([batch]).flatten()
                for values in zip(*(flat[name].to_pylist() for name in wanted), strict=True):
                    yield from _rows(next(lines), *values)
        except (pa.ArrowException, UnicodeError) as error:
            raise file.damaged(error) from None


def _json_items(file: DataFile, settings: DataSettings) -> Iterator[tuple[int, Any]]:
    """Each object with its line, or its place in an array. What is no object comes as text."""
    lines = enumerate(table_lines(file, settings), 1)
    filled = ((number, line) for number, line in lines if line.strip())
    for place, (number, line) in enumerate(filled):
        if place == 0 and line.lstrip().startswith("["):
            array = _parsed(join_lines(file.lines(settings), file.name))
            if isinstance(array, list):
                for index, item in enumerate(array, 1):
                    yield index, _flat(item) if isinstance(item, dict) else str(item)
                return
        item = _parsed(line)
        yield number, _flat(item) if isinstance(item, dict) else line


def _parsed(text: str) -> Any:
    try:
        return _JSON.decode(text)
    except (ValueError, RecursionError):
        return None


def _flat(item: Mapping[str, Any]) -> dict[str, Any]:
    flat = {}
    for name, value in item.items():
        if isinstance(value, dict):
            flat.update({f"{name}.{inner}": held for inner, held in value.items()})
        else:
            flat[name] = value
    return flat


def _rows(line: int, source: Any, target: Any = None) -> Iterator[Row]:
    try:
        sentences, references = _texts(source), _texts(target)
    except (TypeError, UnicodeError):
        yield Row(line, ascii([source, target]), "", "a value is not text or a list of texts")
        return
    end = SENTENCE_END if isinstance(source, list) else ""
    text = "".join(sentence + end for sentence in sentences)
    for reference in references or [""]:
        yield Row(line, text, reference)


def _texts(value: Any) -> list[str]:
    texts = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, list | dict | tuple):
            raise TypeError
        if item is not None and item == item:  # NaN is a missing value
            text = item.decode() if isinstance(item, bytes) else str(item)
            text.encode()  # JSON can spell half of an emoji, which no file can hold
            texts.append(text.strip())
    return list(filter(None, texts))
