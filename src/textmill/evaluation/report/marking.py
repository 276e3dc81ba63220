"""The words in which two texts differ."""

from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

import regex

from textmill.text.words import is_unspaced

LONGEST = 1200  # characters shown of a text


class Span(NamedTuple):
    text: str
    differs: bool


def shorten(text: str, longest: int = LONGEST) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def mark(text: str, other: str) -> list[Span]:
    """`text` in spans, of which those that `other` lacks at that place differ."""
    own, others = _tokens(shorten(text)), _tokens(shorten(other))
    # Spaces are left out of the match, since any two texts have them in common.
    places = [place for place, token in enumerate(own) if not token.isspace()]
    matcher = SequenceMatcher(
        a=[own[place] for place in places],
        b=[token for token in others if not token.isspace()],
        autojunk=False,
    )
    differs = [False] * len(own)
    for change, start, end, _, _ in matcher.get_opcodes():
        if change in ("replace", "delete"):
            for place in range(places[start], places[end - 1] + 1):
                differs[place] = True
    runs = groupby(zip(own, differs, strict=True), key=lambda pair: pair[1])
    return [Span("".join(token for token, _ in run), marked) for marked, run in runs]


def _tokens(text: str) -> list[str]:
    """Words and single other characters, which together are the text. No letter is split."""
    tokens: list[str] = []
    for is_word, characters in groupby(regex.findall(r"\X", text), key=_is_in_a_word):
        run = list(characters)
        tokens += ["".join(run)] if is_word else run
    return tokens


def _is_in_a_word(character: str) -> bool:
    return character[0].isalnum() and not is_unspaced(character[0])
