"""Settings for a training that must fit into a given time."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from textmill.models.transformer.cost import START_SECONDS, step_seconds
from textmill.models.transformer.settings import TransformerTokenize, TransformerTrain
from textmill.models.transformer.sizing import suggested_settings, workload

if TYPE_CHECKING:
    from textmill.data.profile import Profile
    from textmill.settings import Task

_DROPOUTS = ("train.dropout", "train.token_dropout")
_FEWEST_STEPS = 50
# New rows teach more than repeated ones, so the network is one that would take this much longer
# over the few rows that it suits.
_STRETCH = 5


class Plan(NamedTuple):
    steps: int
    steps_an_epoch: int
    step_seconds: float

    @classmethod
    def of(cls, profile: Profile, values: Mapping[str, Any]) -> Self:
        tokenize = TransformerTokenize.parse(_section(values, "tokenize"), "tokenize")
        train = TransformerTrain.parse(_section(values, "train"), "train")
        work = workload(profile).cut(tokenize)
        seconds = step_seconds(work, tokenize.vocabulary, train)
        steps_an_epoch = work.steps_an_epoch(train)
        return cls(train.steps(steps_an_epoch), steps_an_epoch, seconds)

    @property
    def seconds(self) -> float:
        return START_SECONDS + self.steps * self.step_seconds


def settings_within(
    task: Task, profile: Profile, seconds: float, given: Mapping[str, Any]
) -> dict[str, Any]:
    """Where time is short: the network for a part of the data, shown all of it fewer times."""
    share, chosen = 1.0, suggested_settings(task, profile)
    if Plan.of(profile, chosen | dict(given)).seconds <= seconds:
        return chosen  # more passes would only memorize the rows
    left = seconds - START_SECONDS
    while (rows := round(profile.rows * share)) > 100:
        fewer = profile.model_copy(update={"rows": rows})
        chosen = suggested_settings(task, fewer)
        if Plan.of(fewer, chosen | dict(given)).seconds <= START_SECONDS + _STRETCH * left:
            break
        share *= 0.9

    plan = Plan.of(profile, chosen | dict(given))
    steps = max(_FEWEST_STEPS, round(left / plan.step_seconds))
    passes = steps / plan.steps_an_epoch
    # A row that is seen only once or twice cannot be memorized.
    need = min(1, max(0, (passes - 2) / max(chosen["train.epochs"] - 2, 1)))
    copy_share = round(chosen.get("train.copy_share", 0) * need**0.5, 2)
    return chosen | {
        **{key: round(chosen[key] * need, 2) for key in _DROPOUTS},
        "train.weight_decay": round(max(0.05, chosen["train.weight_decay"] * need), 2),
        "train.label_smoothing": 0.1,
        "train.warmup_steps": min(100, steps // 20),
        "train.copy_share": copy_share,
        "train.decay_share": round(min(0.8, 1 - copy_share), 2),
        # The updates set the length, so it holds as the data grows.
        "train.max_steps": steps,
        "train.epochs": min(math.ceil(2 * passes), 9999),
    }


def _section(values: Mapping[str, Any], name: str) -> dict[str, Any]:
    prefix = f"{name}."
    return {key.removeprefix(prefix): v for key, v in values.items() if key.startswith(prefix)}
