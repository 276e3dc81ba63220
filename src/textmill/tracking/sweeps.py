"""A sweep's record: one MLflow run, with a child run for each trial. A sweep has no other state.

Their pipeline tags are names that no pipeline can have, so neither `NAME@latest` nor the gate
ever finds them.
"""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mlflow.entities import Run
from mlflow.utils.mlflow_tags import MLFLOW_PARENT_RUN_ID

from textmill.errors import UserError, without_credentials
from textmill.project.layout import Project
from textmill.tracking.record import METRIC, record
from textmill.tracking.store import COMPLETE, PIPELINE, Store, open_store, user_name

_QUESTION = "textmill.sweep"  # the digest of the data, the fixed parameters and the space
_OPENED = "textmill.opened"  # when the sweep last started, or went on
_BEST = "textmill.best"
_CHANGES = "textmill.changes"
_ERROR = "textmill.error"
_ROWS = "textmill.rows"  # the digest of the rows that a trial was scored on


@dataclass(frozen=True)
class Trial:
    run: Run

    @property
    def name(self) -> str:
        return str(self.run.info.run_name)

    @property
    def number(self) -> int:
        return int(self.name.rpartition("-")[2])

    @property
    def changes(self) -> dict[str, Any]:
        """The values that it tries, by key."""
        return dict(json.loads(self.run.data.tags[_CHANGES]))

    @property
    def metric(self) -> str | None:
        return self.run.data.tags[METRIC] if COMPLETE in self.run.data.tags else None

    @property
    def score(self) -> float | None:
        return self.run.data.metrics[self.metric] if self.metric else None

    @property
    def error(self) -> str | None:
        return self.run.data.tags.get(_ERROR) or None

    @property
    def rows(self) -> str | None:
        return self.run.data.tags.get(_ROWS) or None


class Sweep:
    def __init__(self, store: Store, pipeline: str, run: Run) -> None:
        self.store, self.pipeline, self.run = store, pipeline, run
        children = map(Trial, store.runs({MLFLOW_PARENT_RUN_ID: run.info.run_id}))
        self._trials = {trial.number: trial for trial in children}

    @classmethod
    def open(cls, store: Store, pipeline: str, question: str, space: Mapping[str, str]) -> Self:
        """The sweep that asks this question, which is new only if none has asked it before."""
        store.close_abandoned_runs()
        earlier = next(store.runs({_QUESTION: question}), None)
        tags = {_QUESTION: question, _OPENED: str(time.time())}
        run = store.start_run(_label(pipeline), tags, earlier)
        if earlier is None:
            store.log_parameters(run, space)
        return cls(store, pipeline, run)

    @classmethod
    def latest(cls, store: Store, pipeline: str) -> Self:
        runs = list(store.runs({PIPELINE: _label(pipeline)}))
        if not runs:
            raise UserError(
                f"{pipeline} has had no sweep. Start one with `textmill sweep {pipeline} "
                "--set KEY=A,B`."
            )
        return cls(store, pipeline, max(runs, key=lambda run: float(run.data.tags[_OPENED])))

    @property
    def name(self) -> str:
        return str(self.run.info.run_name)

    @property
    def trials(self) -> list[Trial]:
        return [self._trials[number] for number in sorted(self._trials)]

    @property
    def ranked(self) -> list[Trial]:
        """The best first; of equals, the earliest; those without a score last."""
        return sorted(self.trials, key=lambda trial: (trial.score is None, -(trial.score or 0)))

    @property
    def best(self) -> Trial | None:
        return next((trial for trial in self.ranked if trial.score is not None), None)

    def add(self, changes: Mapping[str, Any]) -> Trial:
        name = f"{self.name}.trial-{max(self._trials, default=0) + 1}"
        tags = {
            MLFLOW_PARENT_RUN_ID: self.run.info.run_id,
            "mlflow.user": user_name(),
            _CHANGES: json.dumps(changes, ensure_ascii=False),
        }
        run = self.store.client.create_run(self.store.experiment_id, tags=tags, run_name=name)
        return self._reread(Trial(run))

    def start(self, trial: Trial, workspace: Project) -> None:
        """From here on, the stages in `workspace` record into the trial's run."""
        self.store.start_run(trial.name, {_ERROR: ""}, trial.run)
        workspace.trial_file.write_text(trial.name)
        self._reread(trial)

    def finish(self, trial: Trial, workspace: Project, rows: str, log: Path) -> Trial:
        self.store.set_tags(trial.run, {_ROWS: rows})
        self.store.client.log_artifact(trial.run.info.run_id, str(log))
        with open_store(workspace) as store:
            record(store, self.pipeline)  # a stage that came from DVC's cache recorded nothing
        return self._reread(trial)

    def fail(self, trial: Trial, error: Exception, log: Path) -> Trial:
        self.store.set_tags(trial.run, {_ERROR: without_credentials(error)[:4000] or repr(error)})
        if log.exists():
            self.store.client.log_artifact(trial.run.info.run_id, str(log))
        self.store.client.set_terminated(trial.run.info.run_id, "FAILED")
        return self._reread(trial)

    def close(self, status: str) -> None:
        for trial in map(self._reread, [t for t in self.trials if t.score is None]):
            if trial.score is None and not trial.error:
                self.store.client.set_terminated(trial.run.info.run_id, "KILLED")
        if best := self.best:
            self.store.set_tags(self.run, {_BEST: best.name})
            figure = f"best_{best.metric}"
            self.store.client.log_metric(
                self.run.info.run_id, figure, best.score, step=len(self._trials)
            )
        self.store.client.set_terminated(self.run.info.run_id, status)

    def _reread(self, trial: Trial) -> Trial:
        self._trials[trial.number] = Trial(self.store.client.get_run(trial.run.info.run_id))
        return self._trials[trial.number]


def _label(pipeline: str) -> str:
    return f"{pipeline}.sweep"
