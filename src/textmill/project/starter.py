"""Synthetic starter data: sentences of an invented language, with their English.

A model has to learn more than a word list. The invented language puts the verb last and the
adjective after its noun, marks the object, and makes adjectives and verbs agree with their nouns.
English needs its own agreement, "a" or "an", and "do" in questions and negations.
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

from textmill.files import written_aside

_NOUNS = (
    "artist baker bear bird captain cat doctor dog driver eagle elephant farmer friend goat "
    "horse hunter king lion neighbour otter owl painter pilot queen rabbit sailor singer "
    "student teacher tiger"
)
_ADJECTIVES = "angry brave calm clever famous hungry old proud quiet shy small tall tired young"
_VERBS = "answer avoid call follow greet help join paint pull thank trust visit warn"
_PLACES = "bridge castle forest garden harbour market river station"


@dataclass(frozen=True)
class _Phrase:
    invented: str
    english: str
    plural: bool


class _Language:
    def __init__(self, seed: int) -> None:
        # Only `random()` is promised to stay the same across versions of Python.
        self._chance = random.Random(seed).random
        self._stems: dict[str, str] = {}
        for word in f"{_NOUNS} {_ADJECTIVES} {_VERBS} {_PLACES}".split():
            while (stem := self._new_stem()) in self._stems.values():
                pass
            self._stems[word] = stem

    def _pick(self, choices: str) -> str:
        words = choices.split()
        return words[int(self._chance() * len(words))]

    def _new_stem(self) -> str:
        consonants, vowels = "b d f g k l m n p r s t v z", "a e i o u"
        return "".join(map(self._pick, (consonants, vowels, consonants, vowels, consonants)))

    def _noun_phrase(self, case_ending: str) -> _Phrase:
        noun, plural, definite = self._pick(_NOUNS), self._chance() < 0.4, self._chance() < 0.6
        words = [self._pick(_ADJECTIVES), noun] if self._chance() < 0.5 else [noun]
        ending = ("i" if plural else "a") + case_ending
        invented = [self._stems[word] + ending for word in reversed(words)] + ["ke"] * definite
        indefinite = "some" if plural else "an" if words[0][0] in "aeiou" else "a"
        english = " ".join(["the" if definite else indefinite, *words]) + "s" * plural
        return _Phrase(" ".join(invented), english, plural)

    def pair(self) -> tuple[str, str]:
        subject, object_ = self._noun_phrase(""), self._noun_phrase("n")
        verb, place = self._pick(_VERBS), self._pick(_PLACES)
        past, negated, asked, placed = (self._chance() < p for p in (0.4, 0.25, 0.2, 0.4))
        inflected = self._stems[verb] + ("u" if past else "e") + "m" * subject.plural
        invented = [subject.invented, *[self._stems[place] + "osa"] * placed, object_.invented]
        invented += [inflected, *["ne"] * negated, *["li"] * asked]

        do = "did" if past else "do" if subject.plural else "does"
        if asked or negated:
            english = [do, subject.english] if asked else [subject.english, do]
            english += [*["not"] * negated, verb]
        else:
            english = [subject.english, verb + ("ed" if past else "" if subject.plural else "s")]
        english += [object_.english, *[f"near the {place}"] * placed]
        mark = "?" if asked else "."
        return " ".join(invented).capitalize() + mark, " ".join(english).capitalize() + mark


def synthetic_pairs(count: int, seed: int = 0) -> list[tuple[str, str]]:
    """A longer list starts with the shorter one."""
    language = _Language(seed)
    return [language.pair() for _ in range(count)]


def write_starter(data: Path) -> None:
    """Only where `data` is missing, so that nobody's files are touched."""
    if data.exists():
        return
    rows = [("invented", "english"), *synthetic_pairs(4000)]
    with written_aside(data) as draft:
        (draft / "synthetic").mkdir(parents=True)
        lines = "".join(f"{source}\t{target}\n" for source, target in rows)
        (draft / "synthetic" / "synthetic.tsv").write_bytes(lines.encode())


if __name__ == "__main__":
    write_starter(Path(sys.argv[1]))
