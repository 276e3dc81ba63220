"""How today's data differs from the data that the champion learned from.

Growth and new topics are what retraining is for. Only the marks of a broken export stop a run.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from textmill.data.profile import Profile, SideProfile

_SWAP_STOPS = 0.15  # of the rows
_ENOUGH_WORDS = 500  # with fewer, the commonest words are chance


@dataclass(frozen=True)
class Finding:
    check: str  # columns, rows, lengths, script or words
    message: str
    stops: bool


def find_drift(before: Profile, now: Profile) -> list[Finding]:
    """What stops a run comes first."""
    findings = list(_rows(before, now))
    swapped = _swapped_share(before, now)
    if swapped >= 0.05:
        which = "" if swapped > 0.85 else f" in about {swapped:.0%} of the rows"
        message = f"The source and target columns look swapped{which}. Check the newest export."
        findings.insert(0, Finding("columns", message, stops=swapped >= _SWAP_STOPS))
    if swapped < _SWAP_STOPS:  # a swap explains whatever else changed
        findings += _copied_column(before, now)
        sides = {"source": (before.source, now.source), "target": (before.target, now.target)}
        for name, (old, new) in sides.items():
            if old and new:
                findings += _lengths(name, old, new, now.rows / before.rows)
                enough = min(before.rows * old.mean_words, now.rows * new.mean_words)
                findings += list(_script(name, old, new)) or _words(name, old, new, enough)
    return sorted(findings, key=lambda finding: not finding.stops)


def _rows(before: Profile, now: Profile) -> Iterator[Finding]:
    left = now.rows / before.rows
    if before.target is None:  # plain text may only have been divided into other lines
        left = max(left, left * now.source.mean_characters / before.source.mean_characters)
    counts = f"{now.rows:,} training rows, down from {before.rows:,}"
    if left < 0.5:
        message = f"Most rows are gone: {counts}. Is a file missing, or cut short?"
        yield Finding("rows", message, stops=True)
    elif left < 0.9:
        yield Finding("rows", f"There are fewer rows: {counts}.", stops=False)


def _lengths(name: str, old: SideProfile, new: SideProfile, growth: float) -> Iterator[Finding]:
    change = new.mean_characters / old.mean_characters
    figures = f"{new.mean_characters:,.0f} characters on average, from {old.mean_characters:,.0f}"
    if change * max(1, growth) < 0.2:
        message = f"The {name}s have shrunk to {figures}. Are they cut short, or another column?"
        yield Finding("lengths", message, stops=True)
    elif not 0.5 <= change <= 2:
        yield Finding("lengths", f"The {name}s now have {figures}.", stops=False)


def _script(name: str, old: SideProfile, new: SideProfile) -> Iterator[Finding]:
    # By its share, since Japanese is now mostly Han and now mostly Hiragana.
    was = old.scripts.get(old.script, 1)
    if new.script != old.script and new.scripts.get(old.script, 0) < was / 2:
        message = (
            f"The {name}s were in {old.script} script and are now mostly {new.script}. "
            "Is the column or the encoding wrong?"
        )
        yield Finding("script", message, stops=True)


def _words(name: str, old: SideProfile, new: SideProfile, running: float) -> Iterator[Finding]:
    if running < _ENOUGH_WORDS or not (old.common_words and new.common_words):
        return
    unknown = _unknown_share(new, old)
    message = (
        f"{unknown:.0%} of the uses of the {name}s' commonest words are of words unknown or rare"
    )
    if min(unknown, _unknown_share(old, new)) > 0.9:
        yield Finding("words", f"{message} before. Is it another language or column?", stops=True)
    elif unknown > 0.25:
        yield Finding("words", f"{message} before: a new topic, perhaps.", stops=False)


def _unknown_share(side: SideProfile, other: SideProfile) -> float:
    commonest = dict(list(side.common_words.items())[:50])
    unknown = sum(share for word, share in commonest.items() if word not in other.common_words)
    return unknown / sum(commonest.values())


def _swapped_share(before: Profile, now: Profile) -> float:
    """Told by the lengths where one side was always the longer, or else by each side's words."""
    if before.target is None or now.target is None:
        return 0
    by_length = 0.0
    for was_long, was_short, now_long in (
        (before.source, before.target, now.target),
        (before.target, before.source, now.source),
    ):
        if was_long.much_longer - was_short.much_longer > 0.6:
            gained = now_long.much_longer - was_short.much_longer
            by_length = gained / (was_long.much_longer - was_short.much_longer)
    by_words = min(
        _foreign_share(now.source, before.source, before.target),
        _foreign_share(now.target, before.target, before.source),
    )
    return min(1, max(by_length, by_words))


def _copied_column(before: Profile, now: Profile) -> Iterator[Finding]:
    if before.target is None or now.target is None:
        return
    for name, other, sides in (
        ("source", "target", (now.source, before.source, before.target)),
        ("target", "source", (now.target, before.target, before.source)),
    ):
        if _foreign_share(*sides) > 0.8:
            message = f"The {name}s now read like the {other}s. Was one column exported twice?"
            yield Finding("columns", message, stops=True)


def _foreign_share(side: SideProfile, own: SideProfile, other: SideProfile) -> float:
    """The share of `side` that is written like `other` and not like `own`."""
    foreign, native = _likeness(side, other, own), _likeness(side, own, other)
    if foreign is None or native is None or foreign < 0.03:
        return 0
    return foreign / (foreign + native)


def _likeness(side: SideProfile, like: SideProfile, unlike: SideProfile) -> float | None:
    """How much `side` uses the words that tell two columns apart: 0 as `unlike`, 1 as `like`.

    None if few words do, as when both columns are in one language.
    """
    telling = [
        w for w, share in like.common_words.items() if share > 10 * unlike.common_words.get(w, 0)
    ]
    used, full, none = (
        sum(s.common_words.get(w, 0) for w in telling) for s in (side, like, unlike)
    )
    return max(0, used - none) / (full - none) if full > 0.2 else None
