"""`sweep`."""

from __future__ import annotations

import argparse
import logging
from typing import TYPE_CHECKING

from textmill.cli.common import Commands, add_json_option, print_json, print_table
from textmill.errors import UserError

if TYPE_CHECKING:
    from textmill.project.layout import Project
    from textmill.tracking.sweeps import Sweep, Trial

log = logging.getLogger(__name__)


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "sweep",
        help="try values of parameters on validation rows",
        description="Try values of parameters on validation rows. The same command goes on with "
        "a sweep that was stopped. Without --set, it shows the latest sweep.",
    )
    parser.add_argument("name", nargs="?", metavar="NAME", help="a pipeline")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUES",
        help="choices, as decode.beam=1,4, or a range, as train.learning_rate=1e-3..1e-2",
    )
    parser.add_argument(
        "--trials", type=_count, metavar="N", help="search with Optuna, in place of the whole grid"
    )
    parser.add_argument("--jobs", type=_count, metavar="N", help="trials at once")
    parser.add_argument(
        "--ray", action="store_true", help="run trials on the Ray cluster here, or at RAY_ADDRESS"
    )
    parser.add_argument(
        "--apply", action="store_true", help="write the best trial's values into params.yaml"
    )
    add_json_option(parser)
    parser.set_defaults(run=_sweep)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"give a whole number from 1, not {text!r}")
    return int(text)


def _sweep(arguments: argparse.Namespace) -> None:
    from textmill.project.layout import Project

    project = Project.find()
    sweep = _run(project, arguments) if arguments.set else _latest(project, arguments)
    _print_trials(sweep, arguments.json)
    if len({trial.rows for trial in sweep.trials if trial.rows}) > 1:
        log.warning("These values change the validation rows, so the scores compare only roughly.")
    if arguments.apply:
        _apply(project, sweep)
    if sweep.best and not arguments.json:
        from textmill.orchestration.sweep.space import describe

        done = "params.yaml now has" if arguments.apply else f"The best of {sweep.name} is"
        then = f"retrain {sweep.pipeline}" if arguments.apply else f"sweep {sweep.pipeline} --apply"
        print(f"\n{done} {describe(sweep.best.changes)}. Next:\n  textmill {then}")


def _run(project: Project, arguments: argparse.Namespace) -> Sweep:
    from textmill.orchestration.server import prefect_server
    from textmill.orchestration.sweep.plan import Plan

    plan = Plan(project, arguments.name, arguments.set, arguments.trials)
    with prefect_server(project):
        from textmill.orchestration.sweep.flow import run_sweep
        from textmill.orchestration.sweep.runners import on_ray, on_this_machine

        jobs = arguments.jobs
        with on_ray(plan, jobs) if arguments.ray else on_this_machine(jobs) as runner:
            return run_sweep(plan, runner)


def _latest(project: Project, arguments: argparse.Namespace) -> Sweep:
    from textmill.project.parameters import Parameters

    if arguments.trials or arguments.jobs or arguments.ray:
        raise UserError("Say what to try, such as --set decode.beam=1,4.")
    name = Parameters(project).one(arguments.name)

    from textmill.tracking.store import open_store
    from textmill.tracking.sweeps import Sweep

    with open_store(project) as store:
        return Sweep.latest(store, name)


def _apply(project: Project, sweep: Sweep) -> None:
    from textmill.project.changes import apply_changes

    if sweep.best is None:
        raise UserError(f"No trial of {sweep.name} has a score, so there is nothing to apply.")
    with project.locked():
        apply_changes(project, [sweep.pipeline], sweep.best.changes)


def _print_trials(sweep: Sweep, as_json: bool) -> None:
    from textmill.orchestration.sweep.space import show

    if as_json:
        print_json([_facts(trial) for trial in sweep.ranked])
        return
    heading = f"{sweep.best.metric} (valid)" if sweep.best else "score"
    rows = [
        {
            "trial": trial.number,
            **{key: show(value) for key, value in trial.changes.items()},
            heading: _status(trial) if trial.score is None else trial.score,
        }
        for trial in sweep.ranked
    ]
    print_table(rows)


def _facts(trial: Trial) -> dict[str, object]:
    return {
        "trial": trial.number,
        "run": trial.name,
        "run_id": trial.run.info.run_id,
        "values": trial.changes,
        "status": _status(trial),
        "metric": trial.metric,
        "score": trial.score,
        "error": trial.error,
    }


def _status(trial: Trial) -> str:
    if trial.score is not None:
        return "scored"
    return "failed" if trial.error else "unfinished"
