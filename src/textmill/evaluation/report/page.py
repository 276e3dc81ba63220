"""The page. Jinja escapes every value, so markup in the data stays text."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from textmill.evaluation.report.charts import axis, loss_chart
from textmill.evaluation.report.content import Contest, Report, differing_parameters
from textmill.evaluation.report.marking import mark, shorten

_EXAMPLES = 5  # of the better rows, and of the worse
_SAMPLES = 10
_NEIGHBOURHOODS = 20


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(axis=axis, loss_chart=loss_chart, mark=mark)
    environment.filters.update(shorten=shorten, number="{:,}".format)
    better = [contest for contest in report.contests if contest.gain > 0]
    worse = [contest for contest in report.contests if contest.gain < 0]
    samples = _NEIGHBOURHOODS if report.parameters["task"] == "embed" else _SAMPLES
    return environment.get_template("report.html").render(
        **vars(report),
        scores=_scores(report),
        better=_largest(better),
        worse=_largest(worse),
        tally={"better": len(better), "worse": len(worse)},
        samples=report.predictions[:: max(1, len(report.predictions) // samples)][:samples],
        changed=_changes(report),
        word_map_base64=b64encode(report.word_map or b"").decode(),
    )


def _scores(report: Report) -> dict[str, dict[str, Any]]:
    """By metric, the main one first, and then by system."""
    own = {name: score for name, score in report.metrics.items() if isinstance(score, int | float)}
    systems = {"this model": own, **report.metrics["baselines"]}
    return {
        metric: {system: scores.get(metric) for system, scores in systems.items()}
        for metric in dict.fromkeys([report.metric, *own])
    }


def _changes(report: Report) -> dict[str, tuple[str | None, str | None]]:
    """From the champion to this run. Two kinds of model differ in too many settings to list."""
    if report.champion is None:
        return {}
    changes = differing_parameters(
        {**report.champion.parameters, "training rows": f"{report.champion.training_rows:,}"},
        {**report.parameters, "training rows": f"{report.data.splits['rows']['train']:,}"},
    )
    return {key: pair for key, pair in changes.items() if None not in pair}


def _largest(contests: Sequence[Contest]) -> list[Contest]:
    return sorted(contests, key=lambda contest: -abs(contest.gain))[:_EXAMPLES]
