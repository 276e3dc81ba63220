"""The values that a sweep may try, as `--set` gives them."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from textmill.errors import UserError
from textmill.project.pipeline import SECTIONS
from textmill.project.yaml_files import parse_scalar

Changes = dict[str, Any]

_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|\[[^]]*]|[^,]*?)\s*(?:,|\Z)""")


@dataclass(frozen=True)
class Choices:
    values: tuple[Any, ...]

    def __str__(self) -> str:
        return ",".join(map(show, self.values))


@dataclass(frozen=True)
class Range:
    """Both ends count. It holds whole numbers if the ends are `int`."""

    low: float
    high: float

    @property
    def values(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def is_logarithmic(self) -> bool:
        """Between 0.001 and 0.1, nine in ten even draws would lie above 0.01."""
        return self.low > 0 and round(self.high / self.low, 6) >= 10

    def __str__(self) -> str:
        return f"{self.low}..{self.high}"


Space = Mapping[str, Choices | Range]


def parse_space(assignments: Iterable[str]) -> Space:
    """Keys come in the order of the stages that read them."""
    space: dict[str, Choices | Range] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not text:
            raise UserError(
                f"--set takes KEY=A,B,C or KEY=LOW..HIGH, such as decode.beam=1,4, not "
                f"{assignment!r}."
            )
        if key in space:
            raise UserError(f"{key} is set twice. Give all its values at once: {key}=A,B.")
        space[key] = _range(key, text) or _choices(key, text)
    return {key: space[key] for key in sorted(space, key=_place)}


def grid(space: Space) -> Iterator[Changes]:
    """Early stages' keys vary fastest, so that trials side by side do not wait for one training."""
    keys = list(space)
    for values in itertools.product(*(space[key].values for key in reversed(keys))):
        yield dict(zip(keys, reversed(values), strict=True))


def grid_size(space: Space) -> int:
    return math.prod(len(dimension.values) for dimension in space.values())


def has_range(space: Space) -> bool:
    return any(isinstance(dimension, Range) for dimension in space.values())


def show(value: object) -> str:
    """As a user would type it."""
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe(changes: Changes) -> str:
    return " ".join(f"{key}={show(value)}" for key, value in changes.items())


def _place(key: str) -> tuple[int, str]:
    section = key.partition(".")[0]
    return SECTIONS.index(section) if section in SECTIONS else -1, key


def _range(key: str, text: str) -> Range | None:
    ends = [parse_scalar(end) for end in text.split("..")]
    if len(ends) != 2 or not all(type(end) in (int, float) for end in ends):
        return None
    if not ends[0] < ends[1]:
        raise UserError(f"{key} cannot be {text}: a range goes from a low number to a higher one.")
    return Range(*ends)


def _choices(key: str, text: str) -> Choices:
    items = [match[1] for match in _ITEM.finditer(text) if match[0]]
    if "" in items or text.endswith(","):
        raise UserError(f"{key}={text} has an empty value. Remove a comma, or write null.")
    quoted = (len(item) > 1 and item[0] == item[-1] and item[0] in "\"'" for item in items)
    pairs = zip(items, quoted, strict=True)
    return Choices(tuple(item[1:-1] if is_text else parse_scalar(item) for item, is_text in pairs))
