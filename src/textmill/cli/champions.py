"""`runs`, `history`, `promote` and `rollback`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING

from textmill.cli.common import Commands, add_json_option, print_table
from textmill.errors import UserError

if TYPE_CHECKING:
    from textmill.tracking.registry import Change, Registry


def add_commands(commands: Commands) -> None:
    runs = commands.add_parser("runs", help="list the scored runs, newest first")
    history = commands.add_parser("history", help="who was champion when, and why")
    promote = commands.add_parser("promote", help="make a run the champion, whatever the gate said")
    rollback = commands.add_parser("rollback", help="go back to the champion before this one")
    for parser in (runs, history, promote, rollback):
        parser.add_argument("name", nargs="?", metavar="NAME", help="a pipeline")
    promote.add_argument(
        "--run", dest="reference", metavar="RUN", help="a run's name or id; the latest by default"
    )
    for parser in (promote, rollback):
        parser.add_argument("--reason", default="", help="kept in the history")
    add_json_option(runs)
    add_json_option(history)
    runs.set_defaults(run=_runs)
    history.set_defaults(run=_history)
    promote.set_defaults(run=_promote)
    rollback.set_defaults(run=_rollback)


@contextmanager
def _registries(name: str | None, just_one: bool = False) -> Iterator[list[Registry]]:
    from textmill.project.layout import Project
    from textmill.project.parameters import Parameters
    from textmill.tracking.registry import Registry
    from textmill.tracking.store import open_store

    parameters = Parameters(Project.find())
    names = [parameters.one(name)] if name or just_one else parameters.names
    with open_store(parameters.project) as store:
        yield [Registry(store, pipeline) for pipeline in names]


def _runs(arguments: argparse.Namespace) -> None:
    from textmill.tracking.record import METRIC
    from textmill.tracking.store import COMPLETE, PIPELINE

    rows = []
    with _registries(arguments.name) as registries:
        for registry in registries:
            champion = registry.champion()
            for run in registry.store.runs({PIPELINE: registry.pipeline, COMPLETE: "true"}):
                started = datetime.fromtimestamp(run.info.start_time // 1000).astimezone()
                row = {
                    "run": run.info.run_name,
                    "id": run.info.run_id,
                    "started": started.isoformat(),
                    "model": run.data.params["model"],
                    "metric": run.data.tags[METRIC],
                    "score": run.data.metrics[run.data.tags[METRIC]],
                    "champion": bool(champion and champion.run_id == run.info.run_id),
                }
                rows.append(row)
    print_table(rows, arguments.json)


def _history(arguments: argparse.Namespace) -> None:
    with _registries(arguments.name) as registries:
        rows = [
            {"pipeline": registry.pipeline, **asdict(change)}
            for registry in registries
            for change in registry.history()
        ]
    print_table(rows, arguments.json)


def _promote(arguments: argparse.Namespace) -> None:
    from textmill.tracking.record import record
    from textmill.tracking.resolve import find_run
    from textmill.tracking.store import PIPELINE

    with _registries(arguments.name, just_one=True) as (registry,):
        store, name = registry.store, registry.pipeline
        run = find_run(store, arguments.reference) if arguments.reference else record(store, name)
        if run.data.tags[PIPELINE] != name:
            raise UserError(f"{run.info.run_name} is not a run of the pipeline {name}.")
        _announce(name, registry.promote(run, "promoted by hand", arguments.reason))


def _rollback(arguments: argparse.Namespace) -> None:
    with _registries(arguments.name, just_one=True) as (registry,):
        _announce(registry.pipeline, registry.roll_back(arguments.reason))


def _announce(name: str, change: Change) -> None:
    print(f"The champion of {name} is now {change.run} (version {change.version}).")
