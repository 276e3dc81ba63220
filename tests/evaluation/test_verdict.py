import numpy as np
import pytest

from textmill.data.splits import Example
from textmill.evaluation.judge import ScoredRows
from textmill.evaluation.settings import GateSettings, SummarySettings, TranslationSettings
from textmill.evaluation.significance import paired_bootstrap
from textmill.evaluation.summaries import SummaryJudge
from textmill.evaluation.translation import TranslationJudge
from textmill.evaluation.verdict import against_baselines, against_champion
from textmill.project.starter import synthetic_pairs

JUDGE = SummaryJudge(SummarySettings())
GATE = GateSettings()
NOISE = np.random.default_rng(0).normal(0, 0.05, (2, 200))


def scored(values, outputs=None):
    return ScoredRows(np.column_stack([values, np.ones(len(values))]), outputs)


def examples(count, reference="text {}"):
    return [Example(n, f"source {n}", (reference.format(n),)) for n in range(count)]


def gate(candidate, champion, settings=GATE, outputs=None, reference="text {}"):
    rows = examples(len(candidate), reference)
    return against_champion(JUDGE, scored(candidate, outputs), scored(champion), rows, settings)


def first_gate(candidate, outputs=None, **baselines):
    counts = {name: scored(values).counts for name, values in baselines.items()}
    return against_baselines(JUDGE, scored(candidate, outputs), counts, examples(200), GATE)


def test_a_better_model_is_promoted_with_its_interval():
    verdict = gate(0.33 + NOISE[0], 0.3 + NOISE[1])
    assert verdict.promote and 0 < verdict.low < verdict.difference < verdict.high
    assert verdict.sentence == (
        f"Promoted: it is better than the champion; rougeLsum is {verdict.candidate:.2f} against "
        f"{verdict.rival:.2f}, a difference of +{verdict.difference:.2f} "
        f"(95% interval +{verdict.low:.2f} to +{verdict.high:.2f})."
    )
    assert verdict == gate(0.33 + NOISE[0], 0.3 + NOISE[1])


def test_the_interval_agrees_with_the_standard_error():
    found = paired_bootstrap(scored(NOISE[0]).counts, scored(NOISE[1]).counts, JUDGE.reduce, 0.05)
    error = 100 * np.std(NOISE[0] - NOISE[1], ddof=1) / 200**0.5
    assert found.high - found.low == pytest.approx(2 * 1.97 * error, rel=0.07)


@pytest.mark.parametrize(
    ("candidate", "champion", "reason"),
    [
        (0.2 + NOISE[0], 0.3 + NOISE[1], "is worse"),
        (0.3 + NOISE[0], 0.3 + NOISE[0][::-1], "not clearly better"),
        (0.3 + NOISE[0], 0.3 + NOISE[0], "the same"),
        (np.ones(9), np.zeros(9), "too few test rows"),
        ([], [], "too few test rows"),
        (np.arange(500) < 4, np.zeros(500), "too few rows to tell"),
        (np.full(20, np.nan), np.zeros(20), "not a number"),
    ],
)
def test_refusals(candidate, champion, reason):
    verdict = gate(candidate, champion)
    assert not verdict.promote and reason in verdict.sentence


def test_a_margin_admits_a_model_that_is_surely_not_much_worse():
    candidate, champion = 0.3 + NOISE[0], 0.3 + NOISE[0][::-1]
    assert gate(candidate, champion, GateSettings(margin=2)).promote
    assert not gate(candidate, champion, GateSettings(margin=0.2)).promote
    assert not gate(candidate - 0.03, champion, GateSettings(margin=2)).promote


@pytest.mark.parametrize(
    "outputs", [["Great!", "great"] * 85 + list(map(str, range(30))), ["a", "b", "c", "c"] * 50]
)
def test_outputs_that_are_nearly_all_the_same_do_not_pass(outputs):
    better, worse = 0.5 + NOISE[0], 0.3 + NOISE[1]
    for verdict in gate(better, worse, outputs=outputs), first_gate(better, outputs, lead=worse):
        assert not verdict.promote and "nearly all the same" in verdict.sentence
    assert gate(better, worse, outputs=outputs, reference="great").promote


def test_a_model_of_shuffled_targets_does_not_pass_by_beating_the_champion_on_them():
    pairs = synthetic_pairs(300)
    rows = [Example(n, pairs[n][0], (pairs[n + 100][1],)) for n in range(100)]
    right = [english for _, english in pairs[:100]]
    likely = [f"The {english.split()[-1]} did not near the" for _, english in pairs[200:]]
    candidate, champion = (ScoredRows(JUDGE.count_outputs(o, rows), o) for o in (likely, right))
    verdict = against_champion(JUDGE, candidate, champion, rows, GATE)
    assert verdict.low > 0
    assert not verdict.promote and "out of line" in verdict.sentence


def test_the_first_model_must_not_lose_to_the_best_baseline():
    low, middle, high = (level + NOISE[0] for level in (0.2, 0.3, 0.4))
    lost = first_gate(middle, copy=low, lead=high)
    assert (lost.promote, lost.rival_name, lost.difference) == (False, "lead", pytest.approx(-10))
    assert first_gate(high, copy=low, lead=high).promote
    alone = first_gate(low)
    assert alone.promote and alone.rival is None


def promoted_share(draw, trials, settings=GATE):
    random = np.random.default_rng(1)
    return np.mean([gate(draw(random), draw(random), settings).promote for _ in range(trials)])


EQUAL_MODELS = {
    "10 rows": lambda random: random.beta(2, 4, 10),
    "15 skewed rows": lambda random: random.beta(0.2, 2, 15),
    "30 rows, right or wrong": lambda random: random.random(30) < 0.3,
    "200 rows of which few differ": lambda random: random.random(200) < 0.012,
}


@pytest.mark.parametrize("case", EQUAL_MODELS)
def test_an_equal_model_is_promoted_no_more_often_than_the_level(case):
    # A high level needs fewer trials, and fewer draws in each.
    assert 0 < promoted_share(EQUAL_MODELS[case], 300, GateSettings(level=0.2)) <= 0.2


@pytest.mark.ci
@pytest.mark.parametrize("case", EQUAL_MODELS)
def test_the_default_level_holds(case):
    share = promoted_share(EQUAL_MODELS[case], 1000)
    print(f"{case}: {share:.1%}")
    assert share <= GATE.level


@pytest.mark.parametrize("metric", ["chrf", "bleu"])
def test_the_level_holds_for_scores_that_are_no_mean(metric):
    judge, settings = TranslationJudge(TranslationSettings(metric=metric)), GateSettings(level=0.2)
    random = np.random.default_rng(2)
    rows = examples(12, "the old dog number {} sleeps in the warm house")

    def model():
        garbled = (
            [word if random.random() < 0.8 else "xyz" for word in row.references[0].split()]
            for row in rows
        )
        return ScoredRows(judge.count_outputs(list(map(" ".join, garbled)), rows), None)

    verdicts = [against_champion(judge, model(), model(), rows, settings) for _ in range(100)]
    assert 0 < np.mean([verdict.promote for verdict in verdicts]) <= settings.level
