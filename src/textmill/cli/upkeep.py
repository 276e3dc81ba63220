"""`restore` and `gc`."""

import argparse
import shlex
from dataclasses import asdict
from pathlib import Path

from textmill.cli.common import Commands, add_json_option, print_table


def add_commands(commands: Commands) -> None:
    restore = commands.add_parser("restore", help="a run's data and parameters, as a new project")
    restore.add_argument(
        "reference", metavar="RUN", help="a run's name or id, or a pipeline's name"
    )
    restore.add_argument("folder", metavar="DIR", type=Path)
    restore.set_defaults(run=_restore)

    gc = commands.add_parser("gc", help="free the disk of old checkpoints and cache")
    gc.add_argument(
        "--keep", type=int, default=3, metavar="N", help="the latest runs that stay whole (3)"
    )
    gc.add_argument("--dry-run", action="store_true", help="only say what would go")
    add_json_option(gc)
    gc.set_defaults(run=_gc)


def _restore(arguments: argparse.Namespace) -> None:
    from textmill.project.layout import Project
    from textmill.tracking.resolve import find_run
    from textmill.tracking.restore import restore
    from textmill.tracking.store import open_store

    with open_store(Project.find()) as store:
        run = find_run(store, arguments.reference)
        restore(store, run, arguments.folder)
    print(f"Restored the inputs of {run.info.run_name}. To make its model again:")
    print(f"  cd {shlex.quote(str(arguments.folder))} && dvc repro")


def _gc(arguments: argparse.Namespace) -> None:
    from textmill.project.layout import Project
    from textmill.tracking.cleanup import free_disk
    from textmill.tracking.store import open_store

    with open_store(Project.find()) as store:
        freed = free_disk(store, arguments.keep, arguments.dry_run)
    print_table([asdict(row) for row in freed], arguments.json)
