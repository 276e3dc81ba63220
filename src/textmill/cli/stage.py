"""`stage`, which `dvc.yaml` calls."""

import argparse
import os
import sys
from pathlib import Path

from textmill.cli.common import Commands
from textmill.errors import UserError
from textmill.project.layout import STAGES


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("stage", help="one stage of a pipeline; DVC calls this")
    parser.add_argument("stage", choices=STAGES)
    parser.set_defaults(run=_stage)


def _stage(arguments: argparse.Namespace) -> None:
    from textmill.project.versions import MISTAKE_FILE
    from textmill.stages.stage import run_for_dvc

    # Standard output is for the results of `retrain`, whatever a library prints.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        run_for_dvc(arguments.stage)
    except UserError as error:
        if MISTAKE_FILE not in os.environ:
            raise
        Path(os.environ[MISTAKE_FILE]).write_text(str(error), encoding="utf-8")
        sys.exit(2)
    # Every file is closed, and unloading TensorFlow or Great Expectations takes up to a second.
    sys.stdout.flush()
    os._exit(0)
