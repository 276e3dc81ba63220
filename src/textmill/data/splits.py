"""The cleaned rows, as every stage after `clean` reads them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas as pd

Split = Literal["train", "valid", "test"]


@dataclass(frozen=True)
class Example:
    """One source with all its references. Plain text has none."""

    key: int
    source: str
    references: tuple[str, ...]


@dataclass(frozen=True)
class Splits:
    """A folder with a Parquet file for each split.

    Columns: `source`, `target` (empty for plain text) and `key`, an int64 hash of the source
    without case or punctuation. A source with several references has a row for each.
    """

    folder: Path

    def path(self, split: Split) -> Path:
        return self.folder / f"{split}.parquet"

    def read(self, split: Split, columns: list[str] | None = None) -> pd.DataFrame:
        import pandas as pd

        return pd.read_parquet(self.path(split), columns=columns)

    def batches(self, split: Split, rows: int = 10_000) -> Iterator[pd.DataFrame]:
        """The split in pieces, for data that may not fit in memory."""
        import pyarrow.parquet as pq

        with pq.ParquetFile(self.path(split)) as file:
            for batch in file.iter_batches(rows):
                yield batch.to_pandas()

    def examples(self, split: Split) -> list[Example]:
        rows = self.read(split)
        # Not by key: "Yes?" and "Yes." share a split, but not their translations.
        grouped: dict[str, tuple[int, dict[str, None]]] = {}
        columns = (rows[name].tolist() for name in ("key", "source", "target"))
        for key, source, target in zip(*columns, strict=True):
            references = grouped.setdefault(source, (key, {}))[1]
            if target:
                references[target] = None
        return [Example(key, source, tuple(refs)) for source, (key, refs) in grouped.items()]
