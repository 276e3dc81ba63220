"""`textmill check`: how a file will be read, with no project."""

from __future__ import annotations

import argparse
import json
import logging
import re
from typing import TYPE_CHECKING, Any

from textmill.cli.common import (
    TASKS,
    Commands,
    add_column_options,
    add_json_option,
    print_json,
    print_table,
    split_paths,
)

if TYPE_CHECKING:
    from textmill.data.checks import Screening

log = logging.getLogger(__name__)

_ODD_LINE_END = re.compile("[\x85\u2028\u2029]")  # some readers of JSON lines would split there


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("check", help="validate a data file, with no project")
    parser.add_argument("file", metavar="FILE", help="a table, plain text, or a.de,a.en")
    add_column_options(parser)
    parser.add_argument("--task", choices=TASKS, help="by default, told from the data")
    parser.add_argument("--encoding", help="such as cp1252 or utf-16; by default utf-8")
    parser.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether the table has a header"
    )
    parser.add_argument("--rows", action="store_true", help="print each usable row as a JSON line")
    add_json_option(parser)
    parser.set_defaults(run=check)


def check(arguments: argparse.Namespace) -> None:
    from textmill.data.inputs import screen_inputs

    options = {key: getattr(arguments, key) for key in ("encoding", "header")}
    screening = screen_inputs(
        split_paths(arguments.file),
        arguments.task,
        arguments.source,
        arguments.target,
        {key: value for key, value in options.items() if value is not None},
    )
    if arguments.rows:
        _print_rows(screening)
    else:
        _print_verdict(screening, arguments.json)
    if screening.has_too_many_rejects:
        raise screening.too_many_rejects()
    screening.require_rows()
    for example in screening.examples:
        log.warning("Rejected %s", example)


def _print_rows(screening: Screening) -> None:
    from textmill.text.clean import SENTENCE_END

    for _, _, row in screening.rows():
        if not row.fault:
            texts = {"source": row.source.replace(SENTENCE_END, " ").strip(), "target": row.target}
            line = json.dumps(texts, ensure_ascii=False)
            print(_ODD_LINE_END.sub(lambda end: f"\\u{ord(end[0]):04x}", line))


def _print_verdict(screening: Screening, as_json: bool) -> None:
    from textmill.data import expectations

    with expectations.importing_meanwhile():
        for _ in screening.rows():
            pass
    summary, verdict = screening.summary(), expectations.judge(screening)
    if as_json:
        print_json({**summary, "expectations": verdict})
        return
    print(
        "{rows_read:,} rows read, {rows_kept:,} kept, {rows_rejected:,} rejected.".format(**summary)
    )
    for reason, count in summary["rejected"].items():
        print(f"  {count:,}: {reason}")
    print()
    print_table([_described(result) for result in verdict["results"]])


def _described(result: dict[str, Any]) -> dict[str, object]:
    return {
        "expectation": result["description"],
        "met": "yes" if result["success"] else "no",
        "exceptions": result["result"].get("unexpected_count"),
    }
