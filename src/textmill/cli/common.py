"""What the commands share: a few options, and how results are printed."""

import argparse
import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

MODEL_HELP = "a model folder, a pipeline's name (its champion), NAME@latest, or hf:NAME"
TASKS = ("translate", "summarize", "embed")  # as `settings.Task`, which would import pydantic


def split_paths(text: str) -> list[Path]:
    """One path, or several with commas between, as parallel files are given."""
    whole = Path(text)
    return [whole] if whole.exists() else [Path(part).expanduser() for part in text.split(",")]


def add_column_options(parser: argparse.ArgumentParser, target_help: str = "likewise") -> None:
    parser.add_argument("--source", metavar="COL", help="a header name, or a number from 1")
    parser.add_argument("--target", metavar="COL", help=target_help)


def port(text: str) -> int:
    if not 0 <= (number := int(text)) < 2**16:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return number


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")


def add_set_option(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=help)


def decoding_changes(assignments: list[str]) -> dict[str, Any]:
    """What `--set` says to a command that only decodes, where `decode.` may be left out."""
    if not assignments:
        return {}
    from textmill.project.yaml_files import parse_changes

    return {key.removeprefix("decode."): value for key, value in parse_changes(assignments).items()}


def open_in_browser(address: str) -> None:
    """Only for someone at a terminal, and not for a script."""
    if sys.stdout.isatty():
        import webbrowser

        webbrowser.open(address)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def print_table(rows: Sequence[Mapping[str, object]], as_json: bool = False) -> None:
    if as_json:
        print_json(rows)
        return
    from tabulate import tabulate

    # Only real numbers are formatted: a user's text "007" stays as it is.
    cells = [{k: f"{v:.2f}" if isinstance(v, float) else v for k, v in r.items()} for r in rows]
    print(tabulate(cells, headers="keys", missingval="-", disable_numparse=True))
