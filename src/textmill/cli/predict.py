"""`predict`."""

import argparse
import sys
from itertools import islice
from pathlib import Path

import textmill
from textmill.cli.common import MODEL_HELP, Commands, add_set_option, decoding_changes

# Enough to sort into batches of like length, and few enough that memory stays flat.
_LINES_AT_ONCE = 4096


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("predict", help="a line in, a line out")
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument("file", metavar="FILE", nargs="?", help="standard input by default")
    parser.add_argument("--encoding", default="utf-8", help="of the input, such as cp1252")
    add_set_option(parser, "a decoding parameter, such as decode.beam=1")
    parser.set_defaults(run=_predict)


def _predict(arguments: argparse.Namespace) -> None:
    from textmill.text.clean import one_line
    from textmill.text.lines import read_lines

    file = Path(arguments.file) if arguments.file not in (None, "-") else None
    model = textmill.load(arguments.model, **decoding_changes(arguments.set))
    lines = read_lines(file, arguments.encoding)
    at_once = 1 if file is None and sys.stdin.isatty() else _LINES_AT_ONCE
    while batch := list(islice(lines, at_once)):
        for output in model.predict(batch):
            print(output if output.isprintable() else one_line(output))
        sys.stdout.flush()
