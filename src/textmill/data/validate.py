"""The stage `validate`: a user's files, read once, into rows that are fit to train on."""

import csv
import logging
import re
from pathlib import Path

from textmill.data import expectations
from textmill.data.checks import Screening
from textmill.data.files import files_in
from textmill.data.parquet import writing_rows
from textmill.data.rows import Row
from textmill.data.settings import DataSettings
from textmill.errors import UserError
from textmill.files import write_json
from textmill.settings import Task
from textmill.text.clean import one_line

log = logging.getLogger(__name__)

_EXCERPT = 300  # characters of each text
# A spreadsheet may also part cells at a semicolon, whatever the quotes say.
_FORMULA_START = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


def validate(folder: Path, task: Task, settings: DataSettings, out: Path) -> None:
    """Write rows.parquet, rejected.csv, expectations.json and summary.json into `out`.

    rows.parquet has `source`, `target` and `split`, with the rows of given splits first.
    """
    screening = Screening(files_in(folder), task, settings)
    out.mkdir(parents=True, exist_ok=True)
    rejected = out / "rejected.csv"
    with writing_rows(out / "rows.parquet", "split", "string") as kept:
        # Without the byte-order mark, Excel would not read the file as UTF-8.
        with (
            rejected.open("w", encoding="utf-8-sig", newline="") as stream,
            expectations.importing_meanwhile(),
        ):
            rejects = csv.writer(stream)
            rejects.writerow(["file", "line", "reason", "text"])
            for file, split, row in screening.rows():
                if row.fault:
                    rejects.writerow([_inert(file), row.line, row.fault, _inert(_excerpt(row))])
                else:
                    kept.add(row.source, row.target, split)
        write_json(out / "summary.json", screening.summary())
        verdict = expectations.judge(screening)
        write_json(out / "expectations.json", verdict)
        if not verdict["success"]:
            raise UserError(f"{screening.too_many_rejects()}\nAll are in {rejected}.")
        screening.require_rows()
    count = screening.rejected.total()
    where = f", listed in {rejected}" if count else ""
    log.info("Read %s rows; rejected %s%s.", f"{screening.rows_read:,}", f"{count:,}", where)


def _excerpt(row: Row) -> str:
    return " | ".join(one_line(text[:_EXCERPT]) for text in (row.source, row.target) if text)


def _inert(cell: str) -> str:
    """The cell with an apostrophe wherever a spreadsheet would see a formula begin."""
    return _FORMULA_START.sub(r"\1'", cell.replace("\0", ""))
