"""The gate's decision, and the sentence that explains it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from textmill.evaluation.significance import is_better, paired_bootstrap
from textmill.text.clean import plain

if TYPE_CHECKING:
    from textmill.data.splits import Example
    from textmill.evaluation.judge import Counts, Judge, ScoredRows
    from textmill.evaluation.settings import GateSettings

FEWEST_ROWS = 10
# Outputs are nearly all the same if this many texts make up this share of them,
_NEARLY_ALL = {1: 0.8, 3: 0.9}
# and that share is larger by this much than the references' own.
_BEYOND_REFERENCES = 0.3


@dataclass(frozen=True)
class Verdict:
    """A figure is None where there was no rival, or too few rows for it."""

    promote: bool
    sentence: str
    metric: str
    candidate: float | None = None
    rival: float | None = None
    rival_name: str | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None


def against_champion(
    judge: Judge[Any],
    candidate: ScoredRows,
    champion: ScoredRows,
    examples: Sequence[Example],
    settings: GateSettings,
) -> Verdict:
    """Promote a model that is better than the champion or, given a margin, surely not worse."""
    figures = _measure(judge, candidate.counts, {"champion": champion.counts}, settings)
    if fault := _fault(judge, figures, candidate, examples, settings):
        return _decide(figures, False, fault, settings)
    assert figures.low is not None and figures.high is not None
    if is_better(candidate.counts, champion.counts, judge.reduce, settings.level, figures.low):
        return _decide(figures, True, "it is better than the champion", settings)
    if settings.margin is not None:
        within = figures.low > -settings.margin
        reason = f"it {'is not' if within else 'may be'} worse than the champion"
        return _decide(figures, within, f"{reason} by {settings.margin:g} or more", settings)
    if figures.high < 0:
        reason = "it is worse than the champion"
    elif figures.low > 0:
        reason = "it differs from the champion on too few rows to tell"
    elif figures.low == figures.high:
        reason = "it scores the same as the champion"
    else:
        reason = "it is not clearly better than the champion"
    return _decide(figures, False, reason, settings)


def against_baselines(
    judge: Judge[Any],
    candidate: ScoredRows,
    baselines: Mapping[str, Counts],
    examples: Sequence[Example],
    settings: GateSettings,
) -> Verdict:
    """With no champion, promote a model that scores no less than the best trivial baseline."""
    figures = _measure(judge, candidate.counts, baselines, settings)
    if fault := _fault(judge, figures, candidate, examples, settings):
        return _decide(figures, False, fault, settings)
    if figures.difference is None:
        return _decide(figures, True, "there is no champion yet", settings)
    name = figures.rival_name
    if figures.difference < -(settings.margin or 0):
        return _decide(figures, False, f"it loses to the trivial baseline {name}", settings)
    standing = "does not lose to" if figures.difference >= 0 else "is within the margin of"
    reason = f"there is no champion yet, and it {standing} the best baseline, {name}"
    return _decide(figures, True, reason, settings)


def _measure(
    judge: Judge[Any], candidate: Counts, rivals: Mapping[str, Counts], settings: GateSettings
) -> Verdict:
    """The figures against the strongest rival, with no decision yet."""
    figures = Verdict(False, "", judge.metric)
    if not len(candidate) or not math.isfinite(score := judge.reduce(candidate.sum(0))):
        return figures
    figures = replace(figures, candidate=score)
    if not rivals:
        return figures
    scores = {name: judge.reduce(counts.sum(0)) for name, counts in rivals.items()}
    name = max(scores, key=scores.__getitem__)
    figures = replace(figures, rival=scores[name], rival_name=name, difference=score - scores[name])
    if len(candidate) < FEWEST_ROWS:
        return figures
    interval = paired_bootstrap(candidate, rivals[name], judge.reduce, settings.level)
    return replace(figures, low=interval.low, high=interval.high)


def _fault(
    judge: Judge[Any],
    figures: Verdict,
    candidate: ScoredRows,
    examples: Sequence[Example],
    settings: GateSettings,
) -> str | None:
    """Why no score could promote this candidate."""
    if len(examples) < FEWEST_ROWS:
        return (
            f"too few test rows to tell ({len(examples)}, where the gate needs {FEWEST_ROWS} that "
            "no model was trained on)"
        )
    if figures.candidate is None:
        return "its score is not a number"
    if candidate.outputs is None:
        return None
    outputs = Counter(map(plain, candidate.outputs))
    references = Counter(plain(text) for example in examples for text in example.references[:1])
    for texts, nearly_all in _NEARLY_ALL.items():
        share = _share(outputs, texts)
        if share >= max(nearly_all, _share(references, texts) + _BEYOND_REFERENCES):
            which = "one text makes" if texts == 1 else f"{texts} texts make"
            return f"its outputs are nearly all the same ({which} up {share:.0%} of them)"
    # Where targets are shuffled, the test rows' are too, and a model of noise can beat a good one.
    if _share(references, 1) < 0.5:
        half = len(examples) // 2
        others = judge.count_outputs(candidate.outputs, [*examples[half:], *examples[:half]])
        if paired_bootstrap(candidate.counts, others, judge.reduce, settings.level).low <= 0:
            return (
                "its outputs match other rows' references as well as their own, so it has learned "
                "nothing or the targets are out of line with the sources"
            )
    return None


def _share(texts: Counter[str], commonest: int) -> float:
    return sum(count for _, count in texts.most_common(commonest)) / max(texts.total(), 1)


def _decide(figures: Verdict, promote: bool, reason: str, settings: GateSettings) -> Verdict:
    # Enough digits that an interval which only just clears zero is seen to.
    gaps = [abs(gap) for gap in (figures.difference, figures.low, figures.high) if gap]
    digits = next((n for n in (2, 3) if min(gaps, default=1) >= 10**-n), 4)
    sentence = f"{'Promoted' if promote else 'Not promoted'}: {reason}"
    if figures.candidate is not None:
        sentence += f"; {figures.metric} is {figures.candidate:.{digits}f}"
    if figures.rival is not None:
        sentence += f" against {figures.rival:.{digits}f}"
        if str(figures.rival_name) not in reason:
            sentence += f" for {figures.rival_name}"
        sentence += f", a difference of {figures.difference:+.{digits}f}"
    if figures.low is not None:
        sentence += f" ({100 * (1 - settings.level):g}% interval"
        sentence += f" {figures.low:+.{digits}f} to {figures.high:+.{digits}f})"
    return replace(figures, promote=promote, sentence=f"{sentence}.")
