"""`similar`, `analogy` and `export`: the commands for word vectors."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from textmill.api import load
from textmill.cli.common import MODEL_HELP, Commands, add_json_option, print_table

if TYPE_CHECKING:
    from textmill.models.word2vec.vectors import Neighbour


def add_commands(commands: Commands) -> None:
    similar = commands.add_parser("similar", help="show the words nearest to a word")
    analogy = commands.add_parser("analogy", help="A is to B as C is to what?")
    export = commands.add_parser("export", help="write word vectors in word2vec's format")
    for parser, run in ((similar, _similar), (analogy, _analogy), (export, _export)):
        parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
        parser.set_defaults(run=run)
    similar.add_argument("word", metavar="WORD", help="several words in quotes give their mean")
    for name, example in (("a", "man"), ("b", "king"), ("c", "woman")):
        analogy.add_argument(name, metavar=name.upper(), help=f"such as {example}")
    for parser in (similar, analogy):
        parser.add_argument(
            "-n", "--count", type=int, metavar="N", help="words to show (decode.neighbours)"
        )
        add_json_option(parser)
    export.add_argument("file", metavar="FILE", type=Path, help=".txt or .vec: text; .bin: binary")
    export.add_argument("--force", action="store_true", help="replace FILE if it exists")


def _similar(arguments: argparse.Namespace) -> None:
    _print(load(arguments.model).vectors.similar(arguments.word, arguments.count), arguments.json)


def _analogy(arguments: argparse.Namespace) -> None:
    vectors = load(arguments.model).vectors
    _print(vectors.analogy(arguments.a, arguments.b, arguments.c, arguments.count), arguments.json)


def _export(arguments: argparse.Namespace) -> None:
    load(arguments.model).vectors.export(arguments.file, overwrite=arguments.force)


def _print(neighbours: list[Neighbour], as_json: bool) -> None:
    print_table([neighbour._asdict() for neighbour in neighbours], as_json)
