"""`report` and `compare`."""

from __future__ import annotations

import argparse
from contextlib import nullcontext
from dataclasses import asdict
from typing import TYPE_CHECKING

from textmill.cli.common import (
    MODEL_HELP,
    Commands,
    add_column_options,
    add_json_option,
    open_in_browser,
    print_json,
    print_table,
    split_paths,
)
from textmill.errors import UserError

if TYPE_CHECKING:
    from textmill.tracking.compare import Comparison


def add_commands(commands: Commands) -> None:
    report = commands.add_parser("report", help="open a run's report")
    report.add_argument(
        "reference",
        nargs="?",
        metavar="RUN",
        help="a run's name or id, a pipeline's name (its latest run) or NAME@champion",
    )
    report.add_argument("--no-browser", action="store_true", help="only print the path")
    report.set_defaults(run=_report)

    compare = commands.add_parser("compare", help="score two runs or models on the same rows")
    compare.add_argument("a", metavar="A", help=f"a run's name or id, {MODEL_HELP}")
    compare.add_argument("b", metavar="B", help="likewise; differences are B minus A")
    compare.add_argument("--on", metavar="NAME", help="the pipeline whose test rows to use")
    compare.add_argument("--data", metavar="FILE", help="rows to use instead; needs no project")
    add_column_options(compare)
    compare.add_argument("--encoding", help="such as cp1252 or utf-16; by default utf-8")
    add_json_option(compare)
    compare.set_defaults(run=_compare)


def _report(arguments: argparse.Namespace) -> None:
    from textmill.project.layout import Project

    project = Project.find()
    from textmill.tracking.report import find_report
    from textmill.tracking.store import open_store

    with open_store(project) as store:
        file = find_report(store, arguments.reference)
    print(file, flush=True)
    if not arguments.no_browser:
        open_in_browser(file.absolute().as_uri())


def _compare(arguments: argparse.Namespace) -> None:
    from textmill.project.layout import Project

    try:
        project = Project.find()
    except UserError as error:
        if arguments.on or not arguments.data:
            raise UserError(f"{error} With --data FILE and no --on, none is needed.") from None
        project = None
    if not arguments.data and (arguments.source or arguments.target or arguments.encoding):
        raise UserError("--source, --target and --encoding describe the file given with --data.")

    from textmill.tracking.compare import DataFile, compare
    from textmill.tracking.store import open_store

    data = None
    if arguments.data:
        options = {"encoding": arguments.encoding} if arguments.encoding else {}
        data = DataFile(split_paths(arguments.data), arguments.source, arguments.target, options)
    with open_store(project) if project else nullcontext() as store:
        comparison = compare(store, arguments.a, arguments.b, arguments.on, data)
    if arguments.json:
        print_json(asdict(comparison))
    else:
        _print_comparison(comparison, arguments.data or f"the test set of {comparison.pipeline}")


def _print_comparison(comparison: Comparison, origin: str) -> None:
    names = {"a": comparison.a, "b": comparison.b}
    first, second = f"A: {comparison.a}", f"B: {comparison.b}"
    if parameters := comparison.parameters.items():
        print_table([{"parameter": key, first: a, second: b} for key, (a, b) in parameters])
    else:
        print("No parameter differs.")
    print()
    interval = f"{100 * (1 - comparison.level):g}% interval"
    rows = [
        {
            "metric": metric,
            first: score.a,
            second: score.b,
            "B - A": f"{score.difference:+.2f}",
            interval: f"{score.low:+.2f} to {score.high:+.2f}",
            "better": score.better and score.better.upper(),
        }
        for metric, score in comparison.scores.items()
    ]
    print_table(rows)
    better = comparison.scores[comparison.metric].better
    sentence = f"{names[better]} is better" if better else "Neither is clearly better"
    sentence += f" by {comparison.metric}, on {comparison.rows:,} rows of {origin}"
    if comparison.rows_left_out:
        sentence += f" ({comparison.rows_left_out:,} more were left out: a model trained on them)"
    print(f"\n{sentence}.")
