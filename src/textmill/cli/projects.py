"""`init` and `add`."""

from __future__ import annotations

import argparse
import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from textmill.cli.common import TASKS, Commands, add_column_options, add_set_option, split_paths
from textmill.models.kinds import KINDS

if TYPE_CHECKING:
    from textmill.project.changes import Draft
    from textmill.project.scaffold import NewPipeline


def add_commands(commands: Commands) -> None:
    init = commands.add_parser("init", help="make a project from a file of your own")
    init.add_argument("folder", metavar="DIR", type=Path)
    init.set_defaults(run=_init)
    add = commands.add_parser("add", help="add another pipeline to this project")
    add.add_argument("name", metavar="NAME")
    add.set_defaults(run=_add)
    for parser in (init, add):
        parser.add_argument("--task", required=True, choices=TASKS)
        parser.add_argument(
            "--data",
            required=True,
            metavar="FILE",
            help="a file, parallel files as a.de,a.en, or for `add` a folder in data/ to share",
        )
        add_column_options(parser, "likewise; not for embed")
        parser.add_argument("--valid", metavar="FILE", help="validation rows of your own")
        parser.add_argument("--test", metavar="FILE", help="test rows of your own")
        parser.add_argument("--model", metavar="KIND", help=", ".join(KINDS))
        parser.add_argument(
            "--minutes", type=_minutes, metavar="N", help="size a transformer to train this long"
        )
        add_set_option(parser, "a parameter, such as train.epochs=3")


def _minutes(text: str) -> float:
    with suppress(ValueError):
        if 0.1 <= float(text) <= 1e6:
            return float(text)
    raise argparse.ArgumentTypeError("give a number from 0.1, such as 15 or 0.5")


def _request(arguments: argparse.Namespace) -> NewPipeline:
    from textmill.project.scaffold import NewPipeline
    from textmill.project.yaml_files import parse_changes

    return NewPipeline(
        task=arguments.task,
        data=split_paths(arguments.data),
        source=arguments.source,
        target=arguments.target,
        valid=split_paths(arguments.valid) if arguments.valid else [],
        test=split_paths(arguments.test) if arguments.test else [],
        model=arguments.model,
        changes=parse_changes(arguments.set),
        minutes=arguments.minutes,
    )


def _print_estimate(draft: Draft) -> None:
    if (seconds := draft.training_seconds) is None:
        return
    units = {"hours": 3600, "minutes": 60, "seconds": 1}
    unit = next(unit for unit, length in units.items() if seconds >= 1.5 * length)
    print(f"Training will take about {seconds / units[unit]:.0f} {unit} on this processor.")


def _init(arguments: argparse.Namespace) -> None:
    from textmill.project.scaffold import create_project

    _print_estimate(create_project(arguments.folder, _request(arguments)))
    print(f"Made a project in {arguments.folder}. Its parameters are in params.yaml. Next:")
    print(f"  cd {shlex.quote(str(arguments.folder))} && textmill retrain")


def _add(arguments: argparse.Namespace) -> None:
    from textmill.project.layout import Project
    from textmill.project.scaffold import add_pipeline

    _print_estimate(add_pipeline(Project.find(), arguments.name, _request(arguments)))
    print(f"Added the pipeline {arguments.name}. Next:\n  textmill retrain {arguments.name}")
