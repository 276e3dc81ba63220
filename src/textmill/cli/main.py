"""The entry point. A command's module imports what it needs only when the command runs."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from textmill.environment import collect_garbage_seldom, show_progress
from textmill.errors import UserError, without_credentials
from textmill.files import disk_is_full
from textmill.version import __version__

# Each has `add_commands(commands)`, and sets `run` on the parsers that it adds.
_MODULES = (
    *("projects", "check", "retrain", "predict", "summarize", "vectors"),
    *("champions", "report", "sweep", "serve", "upkeep", "ui", "completion", "stage"),
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="textmill",
        description="Retrain text models, and learn whether the new one is better.",
    )
    parser.add_argument("--version", action="version", version=f"textmill {__version__}")
    parser.set_defaults(program=parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _MODULES:
        importlib.import_module(f"textmill.cli.{name}").add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> NoReturn:
    arguments = build_parser().parse_args(argv)
    show_progress()
    collect_garbage_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, as under cron
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except UserError as error:
        _fail(error, status=2)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has what it wanted. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if disk_is_full(Path()):
            _fail(f"The disk is full. Free some, as `textmill gc` does. ({error})", status=1)
        if not isinstance(error, OSError):
            raise
        _fail(error, status=1)
    sys.exit(0)


def _fail(error: object, status: int) -> NoReturn:
    print(f"textmill: {without_credentials(error)}", file=sys.stderr)
    sys.exit(status)
