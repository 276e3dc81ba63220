"""Putting words or sentences back together."""

from collections.abc import Iterable
from itertools import pairwise

from textmill.text.words import is_unspaced


def joined(parts: Iterable[str]) -> str:
    """With spaces between them, except within a script that has none."""
    parts = [part for part in parts if part]
    rest = (b if _is_tight(a[-1]) and _is_tight(b[0]) else f" {b}" for a, b in pairwise(parts))
    return "".join([*parts[:1], *rest])


def _is_tight(character: str) -> bool:
    return not character.isascii() and (is_unspaced(character) or character in "！？「」")
