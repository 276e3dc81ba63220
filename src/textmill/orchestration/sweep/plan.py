"""What a sweep is to try, checked before any work."""

import copy
import itertools
import json
from collections.abc import Iterable
from typing import Any

from textmill.errors import UserError
from textmill.files import digest
from textmill.orchestration.sweep.space import (
    Changes,
    Choices,
    Range,
    Space,
    describe,
    grid,
    grid_size,
    has_range,
    parse_space,
)
from textmill.project.changes import Draft, changed_draft
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.project.pipeline import flatten
from textmill.project.workspaces import Inputs

MOST_TRIALS = 1000
USUAL_TRIALS = 20  # of a search

_NEVER_SET = {
    "task": "scores of two tasks do not compare",
    "score_on": "a sweep scores validation rows only",
    "gate": "no trial meets the gate",
    "clean.test_share": "test rows would be trained on or scored",
}
_NEVER_VARIED = {
    "evaluate": "trials must be scored in one way",
    "clean.valid_share": "trials must be scored on the same rows",
}


class Plan:
    def __init__(
        self, project: Project, name: str | None, assignments: Iterable[str], trials: int | None
    ) -> None:
        self.project = project
        self.pipeline = Parameters(project).one(name)
        Parameters(project).pipeline(self.pipeline)
        self._starts: dict[str, dict[str, Any]] = {}

        typed = parse_space(assignments)
        _check_keys(typed)
        self.is_search = has_range(typed) or (trials or grid_size(typed)) < grid_size(typed)
        self.space = {key: self._settled(key, typed) for key in typed}
        self.trials = (trials or USUAL_TRIALS) if self.is_search else grid_size(self.space)
        if self.trials > MOST_TRIALS:
            raise UserError(
                f"That makes {self.trials:,} trials, and the most is {MOST_TRIALS:,}. Search "
                f"among them with --trials {USUAL_TRIALS}."
            )
        self.inputs = Inputs(project, (draft.pipeline().data.folder for draft in self.drafts))

    @property
    def drafts(self) -> list[Draft]:
        """Not kept: Prefect stores a plan's attributes, and refuses a flow with over 512 kB."""
        samples = _each_value(self.space) if self.is_search else grid(self.space)
        return [self._checked(changes) for changes in samples]

    @property
    def question(self) -> str:
        """The same for two sweeps if either could go on from the other's trials."""
        starts = [flatten({**start, "gate": {}}) for _, start in sorted(self._starts.items())]
        fixed = [{k: v for k, v in start.items() if k not in self.space} for start in starts]
        files = sorted({file for draft in self.drafts for file in draft.new_resources.values()})
        asked = json.dumps([self.pipeline, fixed, self.space_as_text], sort_keys=True)
        return digest(asked, self.inputs.digest, *files)

    @property
    def space_as_text(self) -> dict[str, str]:
        return {key: str(dimension) for key, dimension in self.space.items()}

    def draft(self, changes: Changes) -> Draft:
        """The pipeline as `retrain --set` would make it, but scored on validation rows."""
        kind = {key: changes[key] for key in changes.keys() & {"model"}}
        # Another kind starts from values that suit the data, and finding those takes a while.
        if (known := describe(kind)) not in self._starts:
            start = changed_draft(Parameters(self.project), self.pipeline, kind)
            self._starts[known] = {**start.pipeline().values(), "score_on": "valid"}
        draft = Draft(self.project, self.pipeline, copy.deepcopy(self._starts[known]))
        draft.change(changes)
        draft.pipeline()
        return draft

    def allows(self, changes: Changes) -> bool:
        try:
            self.draft(changes)
        except UserError:
            return False
        return True

    def _checked(self, changes: Changes) -> Draft:
        try:
            return self.draft(changes)
        except UserError as error:
            if len(changes) == 1 and all(key in str(error) for key in changes):
                raise
            raise UserError(f"With {describe(changes)}: {error}") from None

    def _settled(self, key: str, typed: Space) -> Choices | Range:
        """Each value as the parameter's own type has it: 0..1 holds fractions if that does."""
        values = []
        for value in typed[key].values:
            draft = self._checked(_first_values(typed) | {key: value})
            settled = flatten(draft.pipeline().values())[key]
            if key in draft.pipeline().resource_files() and settled in draft.new_resources:
                settled = str(draft.new_resources[settled].resolve())
            if settled not in values:
                values.append(settled)
        return Range(*values) if isinstance(typed[key], Range) else Choices(tuple(values))


def _check_keys(space: Space) -> None:
    for key, dimension in space.items():
        for name in (key, key.partition(".")[0]):
            if reason := _NEVER_SET.get(name):
                raise UserError(f"A sweep cannot set {key}: {reason}.")
            if len(dimension.values) > 1 and (reason := _NEVER_VARIED.get(name)):
                raise UserError(f"{key} takes only one value in a sweep: {reason}.")


def _first_values(space: Space) -> Changes:
    return next(grid(space))


def _each_value(space: Space) -> list[Changes]:
    """Every choice and both ends of every range, with every kind of model."""
    kinds = [{"model": model} for model in space["model"].values] if "model" in space else [{}]
    values = [{key: value} for key in space for value in space[key].values]
    return [_first_values(space) | kind | one for kind, one in itertools.product(kinds, values)]
