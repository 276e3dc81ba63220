"""The `data` parameters that suit the files named on a command line."""

import contextlib
import itertools
import logging
import statistics
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from textmill.data.checks import Screening, length_ratio
from textmill.data.columns import Columns, column_number
from textmill.data.delimited import read_delimited
from textmill.data.files import DataFile, files_named
from textmill.data.parallel import marks_of, pair_up
from textmill.data.read import Reader, is_delimited, is_named_like_a_table
from textmill.data.settings import DataSettings
from textmill.data.tables import Table
from textmill.errors import UserError
from textmill.settings import Task

log = logging.getLogger(__name__)


def describe_inputs(
    files: list[Path],
    task: Task,
    source: int | str | None,
    target: int | str | None,
    overrides: Mapping[str, object] | None = None,
) -> dict[str, Any]:
    """Two files are parallel text. Faults within a file are left for reading to find.

    `overrides` are `data` parameters that the user set, such as the encoding.
    """
    described = {**_columns(files, task, source, target), **(overrides or {})}
    settings = DataSettings.parse(described, "data")
    is_table = not settings.parallel and (task != "embed" or settings.source is not None)
    if is_table and settings.header is None and _has_no_header(files, task, settings):
        described["header"] = False
    return described


def screen_inputs(
    files: list[Path],
    task: Task | None,
    source: str | None,
    target: str | None,
    overrides: Mapping[str, object],
) -> Screening:
    """A screening of the files as a project made from them would read them."""
    found = files_named(files)

    def settings_for(task: Task) -> DataSettings:
        return DataSettings(**describe_inputs(files, task, source, target, overrides))

    if task is not None:
        return Screening(found, task, settings_for(task))
    if len(files) == 1 and source and not target:
        return Screening(found, "embed", settings_for("embed"))
    settings = settings_for("translate")
    try:
        rows = next(Reader(found, "translate", settings).parts()).rows
    except UserError:
        if source or target or len(files) > 1 or any(map(is_named_like_a_table, found)):
            raise
        log.info("No two columns were found, so this is read as plain text.")
        return Screening(found, "embed", settings_for("embed"))
    ratios = [length_ratio(row.source, row.target) for row in itertools.islice(rows, 200)]
    summaries = statistics.median(ratios) > 2 or (len(ratios) < 20 and max(ratios) > 2)
    return Screening(found, "summarize" if summaries else "translate", settings)


def _columns(
    files: list[Path], task: Task, source: int | str | None, target: int | str | None
) -> dict[str, Any]:
    found = files_named(files)
    if task == "embed":
        if target is not None:
            raise UserError("Word vectors learn from one column. Leave out --target.")
    elif len(files) > 2:
        raise UserError(
            "Give one table, or two parallel files. Put more into the data folder later."
        )
    elif len(files) == 2:
        return _parallel(found, source, target)
    elif source and target and pair_up(found, str(source), str(target))[0]:  # in a zip archive
        return {"source": source, "target": target, "parallel": True}
    numbers = [column_number(column) for column in (source, target)]
    if 0 in numbers:
        raise UserError("Columns are counted from 1, so there is no column 0.")
    return {"source": numbers[0] or source, "target": numbers[1] or target}


def _parallel(files: list[DataFile], source: object, target: object) -> dict[str, Any]:
    if len(files) != 2 or any(file.member for file in files):
        raise UserError(
            "Unzip the parallel files, or give one archive that holds both, with the ends of "
            "their names as the columns: --source de --target en."
        )
    if all(map(is_named_like_a_table, files)):
        raise UserError(
            "Two files must be parallel text, not tables. Give one table, and put the other into "
            "the data folder later."
        )
    marks = marks_of(*files)
    if (source, target) not in ((None, None), marks):
        raise UserError(
            "Two files are parallel text, the source first, and have no columns. Leave out "
            "--source and --target."
        )
    return {"source": marks[0], "target": marks[1], "parallel": True}


def _has_no_header(paths: list[Path], task: Task, settings: DataSettings) -> bool:
    # Only "no header" is worth fixing for later files: a header that turns up in one is still
    # rejected by its names, whereas a fixed "header" would cost a headerless file its first row.
    files = files_named(paths)
    if len(files) == 1 and is_delimited(files[0]):
        with contextlib.suppress(UserError):
            records = read_delimited(files[0], settings)
            return Table(files[0].name, records, Columns(settings, task)).header is None
    return False
