import random

import pytest

from textmill.data.drift import find_drift
from textmill.data.profile import Profiler

GERMAN, ENGLISH = "der die das und ist ein in", "the a and is of to in"


def text(generator, common, topic, length):
    pools = common.split(), [f"{topic}{n}" for n in range(300)]
    return " ".join(generator.choice(generator.choice(pools)) for _ in range(length))


def pairs(count, topic="", sides=((GERMAN, "de", 8), (ENGLISH, "en", 8))):
    generator = random.Random(count)
    return [
        tuple(text(generator, common, stem + topic, length) for common, stem, length in sides)
        for _ in range(count)
    ]


def swapped(rows):
    return [row[::-1] for row in rows]


def stops(before, now, with_target=True):
    profiles = []
    for rows in (before, now):
        profiler = Profiler()
        for row in rows:
            profiler.add(*row)
        profiles.append(profiler.profile(with_target))
    return {finding.check: finding.message for finding in find_drift(*profiles) if finding.stops}


OLD = pairs(600)
REVIEWS = pairs(300, sides=((ENGLISH, "en", 40), (ENGLISH, "en", 4)))


@pytest.mark.parametrize(
    "now",
    [OLD, OLD + pairs(3000), OLD + pairs(2000, "law"), pairs(700, "law"), OLD[:400]],
    ids=["same", "growth", "added topic", "other topic", "some removed"],
)
def test_ordinary_change_does_not_stop(now):
    assert stops(OLD, now) == {}


@pytest.mark.parametrize(
    ("before", "now", "check", "message"),
    [
        (OLD, swapped(OLD), "columns", "look swapped."),
        (OLD, swapped(pairs(700, "law")), "columns", "look swapped."),
        (OLD, OLD + swapped(pairs(300)), "columns", "swapped in about"),
        (REVIEWS, swapped(REVIEWS), "columns", "look swapped."),
        (REVIEWS, REVIEWS + swapped(REVIEWS[:100]), "columns", "about 25% of the rows"),
        (OLD, [(s, s) for s, _ in OLD], "columns", "targets now read like the sources"),
        (OLD, OLD[:100], "rows", "Most rows are gone: 100 training rows, down from 600"),
        (REVIEWS, [(s[:20], t) for s, t in REVIEWS], "lengths", "sources have shrunk"),
        (OLD, [(s, "это совсем другой язык") for s, _ in OLD], "script", "now mostly Cyrillic"),
        (OLD, [(s, "le chat est sur la table") for s, _ in OLD], "words", "another language"),
    ],
)
def test_a_broken_export_stops_with_its_cause(before, now, check, message):
    assert message in stops(before, now)[check]


def test_plain_text_may_be_joined_into_longer_lines():
    lines = [(source, "") for source, _ in OLD]
    joined = [(" ".join(s for s, _ in lines[n : n + 10]), "") for n in range(0, 600, 10)]
    assert stops(lines, joined, with_target=False) == {}
    assert list(stops(lines, lines[:60], with_target=False)) == ["rows"]
