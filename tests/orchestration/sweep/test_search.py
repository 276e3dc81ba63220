import math
from statistics import median

from textmill.orchestration.sweep.search import Tried, suggest
from textmill.orchestration.sweep.space import Choices, Range


def search(space, score, trials, allows=lambda changes: True):
    tried = []
    while len(tried) < trials and (changes := suggest(space, tried, allows)):
        result = score(changes)
        tried.append(Tried(changes, result, failed=result is None))
    return tried


def test_later_trials_gather_round_the_best_value():
    space = {"rate": Range(1e-6, 1.0), "words": Choices((["a"], ["b"], None))}
    tried = search(space, lambda changes: -abs(math.log10(changes["rate"]) + 4), 24)
    assert median(t.score for t in tried[12:]) > median(t.score for t in tried[:6]) / 2
    assert max(t.score for t in tried) > -0.2


def test_values_are_short_and_within_their_range():
    space = {"rate": Range(0.00123456, 0.1), "narrow": Range(0.9981, 0.9999), "n": Range(1, 500)}
    tried = search(space, lambda changes: -changes["rate"], 10)
    for key, bounds in space.items():
        values = [trial.changes[key] for trial in tried]
        assert all(type(v) is type(bounds.low) and bounds.low <= v <= bounds.high for v in values)
        assert all(len(str(value)) <= 8 or value == bounds.low for value in values)
        assert len(set(values)) > 5


def test_no_values_are_tried_twice_and_a_small_space_runs_out():
    space = {"width": Range(60, 70), "heads": Choices((2, 5))}
    tried = search(space, lambda c: c["width"], 99, lambda c: c["width"] % c["heads"] == 0)
    assert sorted((trial.changes["heads"], trial.changes["width"]) for trial in tried) == [
        *((2, width) for width in range(60, 71, 2)),
        *((5, width) for width in (60, 65, 70)),
    ]


def test_the_search_leaves_values_that_fail():
    tried = search({"x": Range(0.0, 1.0)}, lambda c: None if c["x"] > 0.3 else 1 - c["x"], 20)
    assert sum(trial.failed for trial in tried[10:]) <= 2


def test_the_same_trials_lead_to_the_same_next_one_whenever_it_is_asked():
    space = {"x": Range(0.0, 1.0)}
    tried = search(space, lambda changes: changes["x"], 9)
    assert suggest(space, tried[:8], lambda changes: True) == tried[8].changes


def test_a_running_trial_is_not_suggested_again():
    running = [Tried({"beam": 1}, None), Tried({"beam": 3}, None)]
    assert suggest({"beam": Range(1, 3)}, running, lambda changes: True) == {"beam": 2}
