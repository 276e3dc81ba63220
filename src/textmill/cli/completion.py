"""`completion`."""

import argparse

from textmill.cli.common import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("completion", help="print a script for shell completion")
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh"))
    parser.set_defaults(run=_completion)


def _completion(arguments: argparse.Namespace) -> None:
    import shtab

    print(shtab.complete(arguments.program, arguments.shell))
