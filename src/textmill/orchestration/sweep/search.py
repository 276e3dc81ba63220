"""The next values to try, by Optuna. Its study is rebuilt each time from the trials so far."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import RandomSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState

from textmill.orchestration.sweep.space import Changes, Choices, Range, Space

_RANDOM_TRIALS = 6  # before the scores steer
_STEERED_DRAWS = 10  # before chance takes over from a sampler that keeps naming used values
_MOST_DRAWS = 1000

optuna.logging.set_verbosity(optuna.logging.ERROR)


class Tried(NamedTuple):
    changes: Changes
    score: float | None  # None if it failed, or is still running
    failed: bool = False


def suggest(
    space: Space, tried: Sequence[Tried], allows: Callable[[Changes], bool]
) -> Changes | None:
    """Valid values that no trial has had, or None if there seem to be no more."""
    distributions = {key: _distribution(dimension) for key, dimension in space.items()}
    sampler = TPESampler(
        seed=len(tried), n_startup_trials=_RANDOM_TRIALS, multivariate=True, constant_liar=True
    )
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.add_trials(_for_optuna(space, distributions, trial) for trial in tried)
    passed_over = [trial.changes for trial in tried]
    for draw in range(_MOST_DRAWS):
        if draw == _STEERED_DRAWS:
            study.sampler = RandomSampler(seed=len(tried))
        asked = study.ask(distributions)
        changes = {key: _value(space[key], asked.params[key]) for key in space}
        if changes not in passed_over and allows(changes):
            return changes
        passed_over.append(changes)
        study.tell(asked, state=TrialState.FAIL)
    return None


def _distribution(dimension: Choices | Range) -> BaseDistribution:
    if isinstance(dimension, Choices):  # by their places, since a value may be a list
        return CategoricalDistribution(range(len(dimension.values)))
    low, high, log = dimension.low, dimension.high, dimension.is_logarithmic
    if isinstance(low, int) and isinstance(high, int):
        return IntDistribution(low, high, log=log)
    return FloatDistribution(low, high, log=log)


def _value(dimension: Choices | Range, drawn: Any) -> Any:
    if isinstance(dimension, Choices):
        return dimension.values[drawn]
    if isinstance(drawn, int):
        return drawn
    # It may end up in params.yaml, so it gets the fewest digits that move it by next to nothing.
    scale = drawn if dimension.is_logarithmic else dimension.high - dimension.low
    roundings = (float(f"{drawn:.{digits}g}") for digits in range(1, 18))
    rounded = next(value for value in roundings if abs(value - drawn) <= scale / 200)
    return min(max(rounded, dimension.low), dimension.high)


def _for_optuna(
    space: Space, distributions: dict[str, BaseDistribution], trial: Tried
) -> FrozenTrial:
    drawn = {
        key: space[key].values.index(value) if isinstance(space[key], Choices) else value
        for key, value in trial.changes.items()
    }
    # The sampler takes a pruned trial for a bad one, where it would forget a failed one.
    unscored = TrialState.PRUNED if trial.failed else TrialState.RUNNING
    state = unscored if trial.score is None else TrialState.COMPLETE
    return optuna.trial.create_trial(
        state=state, value=trial.score, params=drawn, distributions=distributions
    )
