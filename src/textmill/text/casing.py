"""Lower case for a network, so that "Tea" and "tea" are one word, and capitals for the reader."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

_WORD = re.compile(r"\w+")
_INNER_WORD = re.compile(r"(?<=[\w,] )\w+")  # its capital is not just a sentence's
_FIRST_LETTER = re.compile(r"(?:^\W*|(?<=\w{3}\.) |(?<=[!?]) )\w")  # not after "U.S."


def folded(text: str) -> str:
    """The Turkish İ stays, as nothing would bring its dot back."""
    return "İ".join(part.lower() for part in text.split("İ"))


@dataclass(frozen=True)
class Casing:
    forms: dict[str, str]  # of the words that usually have a capital
    capitalizes: bool  # the start of a sentence

    @classmethod
    def learn(cls, texts: Iterable[str], targets: Sequence[str]) -> Self:
        forms = {word: form for word, form in _usual_forms(texts).items() if form != word}
        capitals = sum(text[:1].isupper() for text in targets)
        return cls(forms, capitals >= sum(text[:1].islower() for text in targets))

    def restore(self, output: str, source: str) -> str:
        """Each word as the source writes it, or else as the training texts mostly do."""
        own = _usual_forms([source])
        text = _WORD.sub(lambda word: own.get(word[0]) or self.forms.get(word[0], word[0]), output)
        if not self.capitalizes:
            return text
        return _FIRST_LETTER.sub(lambda start: _capitalized(start, text), text)


def _capitalized(start: re.Match[str], text: str) -> str:
    is_mixed = text[start.end() : start.end() + 1].isupper()  # as iPhone is
    return start[0] if is_mixed else start[0].title()


def _usual_forms(texts: Iterable[str]) -> dict[str, str]:
    counts = Counter(word for text in texts for word in _INNER_WORD.findall(text))
    # The last one stays: the commonest, and in a tie the one in lower case.
    return {folded(form): form for form in sorted(counts, key=lambda form: (counts[form], form))}
