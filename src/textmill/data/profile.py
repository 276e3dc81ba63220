"""The few figures that describe a data set: defaults follow from them, and so do drift checks."""

import logging
import unicodedata
from collections import Counter
from pathlib import Path

from pydantic import BaseModel

from textmill.data.checks import Screening, length_ratio
from textmill.data.files import files_in
from textmill.data.settings import DataSettings
from textmill.settings import Task
from textmill.text.words import words

log = logging.getLogger(__name__)

_HELD_OUT_ROWS = 2_000
_COMMON_WORDS = 200
_SAMPLE_ROWS = 5_000
_SAMPLE_CHARACTERS = 4_000_000
_SAMPLED_START = 20_000  # characters of one text


class SideProfile(BaseModel):
    """One column. In a script without spaces, each character counts as a word."""

    mean_words: float
    p99_words: float
    mean_characters: float
    script: str  # of most letters, as Unicode names it: Latin, Cyrillic, Han
    scripts: dict[str, float] = {}  # each one's share of the letters
    common_words: dict[str, float] = {}  # each one's share of the running words, commonest first
    much_longer: float = 0  # the share of rows in which this side is twice as long as the other


class Profile(BaseModel):
    rows: int
    source: SideProfile
    target: SideProfile | None  # plain text has none


class Profiler:
    """Counts all rows and characters. The other figures come from an even sample."""

    def __init__(self) -> None:
        self._rows = self._source_characters = self._target_characters = 0
        self._sample: list[tuple[float, str, str]] = []
        self._sampled_share, self._sampled_characters = 1.0, 0

    def add(self, source: str, target: str) -> None:
        # Multiples of the golden ratio spread evenly, whatever pattern the rows repeat.
        rank = self._rows * 0.6180339887498949 % 1
        self._rows += 1
        self._source_characters += len(source)
        self._target_characters += len(target)
        if rank < self._sampled_share:
            self._sample.append((rank, source, target))
            self._sampled_characters += min(len(source) + len(target), _SAMPLED_START)
            if len(self._sample) > _SAMPLE_ROWS or self._sampled_characters > _SAMPLE_CHARACTERS:
                self._thin_out()

    def profile(self, with_target: bool) -> Profile:
        _, sources, targets = zip(*self._sample, strict=True)
        ratios = list(map(length_ratio, sources, targets)) if with_target else [1.0]
        source = _side(sources, self._source_characters / self._rows, ratios)
        target = None
        if with_target:
            target = _side(targets, self._target_characters / self._rows, [1 / r for r in ratios])
        return Profile(rows=self._rows, source=source, target=target)

    def _thin_out(self) -> None:
        self._sampled_share /= 2
        self._sample = [row for row in self._sample if row[0] < self._sampled_share]
        self._sampled_characters = sum(
            min(len(source) + len(target), _SAMPLED_START) for _, source, target in self._sample
        )


def profile_inputs(folder: Path, task: Task, settings: DataSettings) -> Profile:
    """Of the usable rows outside the given splits, before any cleaning."""
    screening, profiler = Screening(files_in(folder), task, settings), Profiler()
    for _, split, row in screening.rows():
        if split == "train" and not row.fault:
            profiler.add(row.source, row.target)
    screening.require_rows()
    if screening.has_too_many_rejects:
        log.warning("%s", screening.too_many_rejects())
    return profiler.profile(with_target=task != "embed")


def held_out_share(rows: int) -> float:
    """A tenth, or on large data the round share that holds out about 2,000 rows."""
    return min(0.1, float(f"{_HELD_OUT_ROWS / max(rows, 1):.2g}"))


def _side(texts: tuple[str, ...], mean_characters: float, ratios: list[float]) -> SideProfile:
    counts: Counter[str] = Counter()
    lengths = []
    for text in texts:
        found = words(text[:_SAMPLED_START])
        counts.update(found)
        lengths.append(len(found) * max(1, len(text) / _SAMPLED_START))
    scripts = _shares(_letters_by_script(counts), 5)
    return SideProfile(
        mean_words=round(mean_characters * sum(lengths) / sum(map(len, texts)), 2),
        p99_words=round(sorted(lengths)[len(lengths) * 99 // 100]),
        mean_characters=round(mean_characters, 2),
        script=next(iter(scripts), "Common"),
        scripts=scripts,
        common_words=_shares(counts, _COMMON_WORDS),
        much_longer=round(sum(ratio >= 2 for ratio in ratios) / len(ratios), 3),
    )


def _letters_by_script(counts: Counter[str]) -> Counter[str]:
    letters: Counter[str] = Counter()
    for word, count in counts.items():
        if word[0].isalpha():
            first = unicodedata.normalize("NFKC", word[0])[0]
            name = unicodedata.name(first, "Unknown").replace("-", " ").split()[0]
            letters["Han" if name == "CJK" else name.title()] += count * len(word)
    return letters


def _shares(counts: Counter[str], most: int) -> dict[str, float]:
    total = counts.total()
    return {name[:40]: round(count / total, 5) for name, count in counts.most_common(most)}
