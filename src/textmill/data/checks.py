"""Which rows are fit to train on, and how many may fail before the data as a whole does."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from textmill.data.files import DataFile
from textmill.data.read import Reader
from textmill.data.rows import Row
from textmill.data.settings import DataSettings
from textmill.data.splits import Split
from textmill.errors import UserError
from textmill.settings import Task
from textmill.text.clean import has_word

_EXAMPLES = 5


def length_ratio(source: str, target: str) -> float:
    """Source over target. Bytes are more alike across scripts than characters or words are."""
    # A single word may fairly become a short phrase.
    return (len(source.encode()) + 10) / (len(target.encode()) + 10)


class Screening:
    """Reads files once, marks the faulty rows, and keeps the figures of all."""

    def __init__(self, files: Sequence[DataFile], task: Task, settings: DataSettings) -> None:
        self.reader = Reader(files, task, settings)
        self.task, self.settings = task, settings
        self.kept: Counter[Split] = Counter()
        self.rejected: Counter[str] = Counter()
        self.examples: list[str] = []
        # A number for each row, so that Great Expectations can judge more text than fits in memory.
        # A text without a word has length 0.
        self.source_lengths, self.target_lengths = array("i"), array("i")
        self.length_ratios = array("d")
        self.hashes = array("q")

    def rows(self) -> Iterator[tuple[str, Split, Row]]:
        """Each row with its file and split. A rejected row has a `fault`."""
        for name, split, rows in self.reader.parts():
            kept = 0
            for row in rows:
                if fault := row.fault or self._fault(row.source, row.target):
                    row = row._replace(fault=fault)
                    self.rejected[fault] += 1
                    if len(self.examples) < _EXAMPLES:
                        self.examples.append(f"{name}, line {row.line}: {fault}")
                else:
                    kept += 1
                yield name, split, row
            self.kept[split] += kept
        self.reader.name_unread_files()

    @property
    def rows_read(self) -> int:
        return self.kept.total() + self.rejected.total()

    @property
    def rejects_allowed(self) -> int:
        return math.ceil(round(self.settings.max_rejected_share * self.rows_read, 6))

    @property
    def has_too_many_rejects(self) -> bool:
        return self.rejected.total() > self.rejects_allowed

    def require_rows(self) -> None:
        for split, kept in self.kept.items():
            if not kept:
                where = "the data" if split == "train" else f"{split}/"
                raise self._refusal(f"No row of {where} can be used", "Mend the rows.")

    def too_many_rejects(self) -> UserError:
        return self._refusal(
            f"{self.rejected.total():,} of {self.rows_read:,} rows were rejected",
            f"Mend them, or raise data.max_rejected_share ({self.settings.max_rejected_share:g}).",
        )

    def summary(self) -> dict[str, Any]:
        return {
            "rows_read": self.rows_read,
            "rows_kept": self.kept.total(),
            "rows_rejected": self.rejected.total(),
            "rejected": dict(self.rejected.most_common()),
            "files_read": list(self.reader.files_read),
            "files_not_read": self.reader.files_not_read,
        }

    def _refusal(self, what: str, advice: str) -> UserError:
        return UserError("\n  ".join([f"{what}. {advice} The first:", *self.examples]))

    def _fault(self, source: str, target: str) -> str:
        source_length = len(source) if has_word(source) else 0
        self.source_lengths.append(source_length)
        self.hashes.append(hash((source, target)))
        target_length, ratio = 1, 1.0
        if self.task != "embed":
            target_length = len(target) if has_word(target) else 0
            ratio = length_ratio(source, target)
            self.target_lengths.append(target_length)
            self.length_ratios.append(ratio)
        if not source_length:
            return "the source has no word" if source else "the source is blank"
        if not target_length:
            return "the target has no word" if target else "the target is blank"
        if max(source_length, target_length) > self.settings.max_characters:
            return "a text is longer than data.max_characters"
        limit = self.settings.max_length_ratio
        if self.task == "translate" and not 1 / limit <= ratio <= limit:
            return "the lengths differ by more than data.max_length_ratio"
        return ""
