"""`retrain` and `schedule`."""

from __future__ import annotations

import argparse
import os
from dataclasses import asdict
from typing import TYPE_CHECKING

from textmill.cli.common import (
    Commands,
    add_json_option,
    add_set_option,
    print_json,
    print_table,
)
from textmill.errors import UserError

if TYPE_CHECKING:
    from textmill.tracking.gate import Outcome


def add_commands(commands: Commands) -> None:
    retrain = commands.add_parser("retrain", help="run the stale stages, then the gate")
    retrain.add_argument("names", nargs="*", metavar="NAME", help="pipelines; all by default")
    add_set_option(retrain, "change a parameter in params.yaml first, such as decode.beam=1")
    retrain.add_argument(
        "--accept-data", action="store_true", help="train though the data is unlike the champion's"
    )
    add_json_option(retrain)
    retrain.set_defaults(run=_retrain)

    schedule = commands.add_parser("schedule", help="retrain on a timetable, in the foreground")
    schedule.add_argument("names", nargs="*", metavar="NAME", help="pipelines; all by default")
    when = schedule.add_mutually_exclusive_group(required=True)
    when.add_argument("--cron", help="five fields, such as '0 2 * * *'")
    when.add_argument("--every", "--interval", metavar="INTERVAL", help="such as 30m, 6h or 1d")
    schedule.add_argument("--timezone", metavar="ZONE", help="by default this machine's")
    schedule.add_argument(
        "--webhook",
        metavar="URL",
        help="called on a promotion or a failure; TEXTMILL_WEBHOOK keeps it out of `ps`",
    )
    schedule.set_defaults(run=_schedule)


def _retrain(arguments: argparse.Namespace) -> None:
    from textmill.orchestration.server import prefect_server
    from textmill.project.changes import apply_changes
    from textmill.project.layout import Project
    from textmill.project.yaml_files import parse_changes

    project = Project.find()
    with project.locked():
        apply_changes(project, arguments.names, parse_changes(arguments.set))
        with prefect_server(project):
            from textmill.orchestration.retrain import RetrainFailed, retrain

            try:
                retrained = retrain(str(project.root), arguments.names, arguments.accept_data)
            except RetrainFailed as failure:
                print_outcomes(failure.retrained.outcomes, arguments.json)
                raise (UserError if failure.is_mistake else OSError)(str(failure)) from None
    print_outcomes(retrained.outcomes, arguments.json)


def print_outcomes(outcomes: list[Outcome], as_json: bool = False) -> None:
    if as_json:
        print_json([asdict(outcome) for outcome in outcomes])
    elif outcomes:
        print_table([_row(outcome) for outcome in outcomes])
        print()
        for outcome in outcomes:
            print(f"{outcome.pipeline}: {outcome.sentence}")


def _row(outcome: Outcome) -> dict[str, object]:
    baselines = ", ".join(f"{name} {score:.2f}" for name, score in outcome.baselines.items())
    return {
        "pipeline": outcome.pipeline,
        "run": outcome.run,
        "metric": outcome.metric,
        "score": outcome.score,
        "baselines": baselines,
        "champion": outcome.champion,
        "verdict": outcome.verdict,
    }


def _schedule(arguments: argparse.Namespace) -> None:
    from textmill.orchestration.notify import WEBHOOK
    from textmill.orchestration.server import prefect_server
    from textmill.orchestration.timetable import Timetable
    from textmill.project.layout import Project
    from textmill.project.parameters import Parameters

    timetable = Timetable.parse(arguments.cron, arguments.every, arguments.timezone)
    project = Project.find()
    parameters = Parameters(project)
    for name in parameters.select(arguments.names):
        parameters.pipeline(name)
    if arguments.webhook:
        os.environ[WEBHOOK] = arguments.webhook
    if not os.environ.get(WEBHOOK, "http://").startswith(("http://", "https://")):
        raise UserError("The webhook's address must start with http:// or https://.")
    with prefect_server(project, lasting=True):
        from textmill.orchestration.schedule import serve_schedule

        serve_schedule(project, arguments.names, timetable, _print_address)


def _print_address(address: str) -> None:
    print(f"Prefect UI: {address}", flush=True)
