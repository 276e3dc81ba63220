"""YAML 1.2, as DVC reads it, with the user's comments kept."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from textmill.errors import UserError
from textmill.files import written_aside


def _yaml() -> YAML:
    yaml = YAML()
    yaml.width = 1000
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def read_yaml(path: Path) -> Any:
    try:
        return _yaml().load(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{path.name} is not UTF-8, which DVC needs. Save it as UTF-8.") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path.name}, line {mark.line + 1}" if mark else path.name
        raise UserError(f"{place} is not valid YAML: {getattr(error, 'problem', error)}.") from None


def write_yaml(path: Path, document: object) -> None:
    with written_aside(path) as draft:
        _yaml().dump(document, draft)


def parse_changes(assignments: Iterable[str]) -> dict[str, Any]:
    """The values of `--set KEY=VALUE`, by key."""
    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, such as train.epochs=3, not {assignment!r}.")
        changes[key.strip()] = parse_scalar(value)
    return changes


def parse_scalar(text: str) -> Any:
    """A value typed on the command line. Whatever is no number, truth value or null is text."""
    try:
        value = YAML(typ="safe", pure=True).load(text)
    except YAMLError:
        return text
    if value is None:
        return None if text.strip().lower() in ("", "null", "~") else text
    return value if isinstance(value, int | float | list) else text
