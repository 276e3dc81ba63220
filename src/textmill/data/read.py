"""From a set of files to rows: the reader for each file, and the files that are left unread."""

import itertools
import logging
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textmill.data.columns import Columns
from textmill.data.delimited import read_delimited
from textmill.data.files import DataFile, Unsuitable
from textmill.data.objects import read_json, read_parquet
from textmill.data.parallel import missing_partner, pair_up, read_parallel
from textmill.data.rows import Row
from textmill.data.settings import DataSettings
from textmill.data.splits import Split
from textmill.data.tables import Table, read_workbook
from textmill.errors import UserError
from textmill.settings import Task
from textmill.text.lines import open_bytes

log = logging.getLogger(__name__)

PLAIN_LINE_LIMIT = 120_000_000  # characters: a corpus for word vectors may be a single line
_PIECE = re.compile(r"(?s).{1,10000}(?:\s|$)|.{10000}")

_JSON = {".jsonl", ".ndjson", ".json"}
_TABLES = {".csv", ".tsv", ".tab", ".parquet", ".pq", ".xlsx", ".xlsm", *_JSON}
_NOTES = re.compile(r"(?i)(^|/)(readme|licen[cs]e|copying|_about)(\.(txt|md|rst))?$")
_OTHER_FORMATS = re.compile(
    r"\.(xls|xlsb|ods|numbers|docx?|odt|rtf|pdf|png|jpe?g|gif|svg|html?|xml|tmx|ya?ml|py|sh|ipynb"
    r"|dvc|zip|tar|tgz|bz2|xz|zst|7z|rar)"
)


class Part(NamedTuple):
    """The rows of one file, or of two parallel ones."""

    name: str
    split: Split
    rows: Iterator[Row]


def is_named_like_a_table(file: DataFile) -> bool:
    return file.suffix in _TABLES


def is_delimited(file: DataFile) -> bool:
    return file.suffix in (".csv", ".tsv", ".tab") or not is_named_like_a_table(file)


class Reader:
    def __init__(self, files: Sequence[DataFile], task: Task, settings: DataSettings) -> None:
        self._files, self._settings = files, settings
        self._columns = Columns(settings, task)
        self._plain = task == "embed" and settings.source is None
        self.files_read: dict[str, None] = {}  # in order, an archive once
        self.files_not_read: dict[str, str] = {}  # with the reason

    def parts(self) -> Iterator[Part]:
        found: set[Split] = set()
        for part in self._pairs() if self._settings.parallel else self._singles():
            found.add(part.split)
            yield part
        for file in self._files:
            if file.split not in found and not _NOTES.search(file.name):
                raise UserError(self.files_not_read[file.name])
        if "train" not in found:
            raise UserError("There is no data to train on. Add a file to the data folder.")

    def name_unread_files(self) -> None:
        for reason in self.files_not_read.values():
            log.warning("Not read: %s", reason)

    def _pairs(self) -> Iterator[Part]:
        marks = str(self._settings.source), str(self._settings.target)
        pairs, single = pair_up(self._files, *marks)
        for file in single:
            partner = missing_partner(file, *marks)
            if partner and not _OTHER_FORMATS.fullmatch(file.suffix) and file.suffix not in _TABLES:
                raise UserError(f"{file.name} has no partner {partner}. Add it, or remove both.")
            self.files_not_read[file.name] = (
                f"{file.name} is not one of two files whose names differ in {' and '.join(marks)}."
            )
        for source, target in pairs:
            rows = read_parallel(source, target, self._settings)
            yield from self._unless_empty([source, target], rows)

    def _singles(self) -> Iterator[Part]:
        for file in self._files:
            try:
                yield from self._unless_empty([file], self._rows(file))
            except UserError as error:
                if not self._may_be_no_data(file, error):
                    raise
                self.files_not_read[file.name] = str(error)

    def _may_be_no_data(self, file: DataFile, error: UserError) -> bool:
        """A table must be fit to read. Other files may be notes that lie beside the data."""
        if file.suffix in _TABLES - {".json"}:
            return False
        if isinstance(error, Unsuitable):
            return True
        if file.suffix in (".txt", ".json") or file.member or file.name != file.unpacked_name:
            return False
        with open_bytes(file.path) as stream:
            start = stream.read(8192)
        is_binary = b"\0" in start and not start.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        return is_binary or not (self._plain or b"\t" in start)

    def _unless_empty(self, files: list[DataFile], rows: Iterator[Row]) -> Iterator[Part]:
        names = [file.name for file in files]
        if (first := next(rows, None)) is None:
            for name in names:
                self.files_not_read[name] = f"{name} is empty: it has no rows. Export it again."
            return
        self.files_read |= dict.fromkeys(file.stored_name for file in files)
        yield Part(",".join(names), files[0].split, itertools.chain([first], rows))

    def _rows(self, file: DataFile) -> Iterator[Row]:
        settings, columns = self._settings, self._columns
        if _NOTES.search(file.name):
            raise Unsuitable(f"{file.name} is named like a note. Rename it if it is data.")
        if _OTHER_FORMATS.fullmatch(file.suffix) or not file.path.is_file():
            raise Unsuitable(
                f"{file.name} is not in a format that is read. Save it as CSV, TSV, JSON Lines, "
                "Parquet, xlsx or text, which may be gzipped or zipped."
            )
        if file.suffix in _JSON:
            return read_json(file, columns)
        if file.suffix in (".parquet", ".pq"):
            return read_parquet(file, columns)
        if file.suffix in (".xlsx", ".xlsm"):
            return read_workbook(file, columns, self.files_not_read)
        if self._plain and file.suffix not in _TABLES:
            return _read_plain(file, settings)
        return Table(file.name, read_delimited(file, settings), columns).rows()


def _read_plain(file: DataFile, settings: DataSettings) -> Iterator[Row]:
    for number, line in enumerate(file.lines(settings, PLAIN_LINE_LIMIT), 1):
        if len(line) > settings.max_characters:
            yield from (Row(number, piece[0].strip()) for piece in _PIECE.finditer(line))
        elif line := line.strip():
            yield Row(number, line)
