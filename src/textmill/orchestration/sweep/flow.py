"""The flow: each trial that lacks a score is a task."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from filelock import FileLock, Timeout
from prefect import flow
from prefect.futures import PrefectFuture
from prefect.runtime import flow_run

from textmill.data.splits import Splits
from textmill.errors import UserError, without_credentials
from textmill.files import digest
from textmill.orchestration.retrain import step
from textmill.orchestration.sweep.plan import Plan
from textmill.orchestration.sweep.runners import Runner
from textmill.orchestration.sweep.space import Changes, describe, grid
from textmill.orchestration.sweep.trial import log_file, run_trial, stopping
from textmill.project.layout import Project, ProjectBusy
from textmill.project.workspaces import Frozen
from textmill.tracking.store import open_store
from textmill.tracking.sweeps import Sweep, Trial

log = logging.getLogger(__name__)


@step
def trial_task(workspace: Project, env: dict[str, str]) -> None:
    run_trial(workspace, env)


def run_sweep(plan: Plan, runner: Runner) -> Sweep:
    """Start the sweep, or go on with it if it has run before."""
    return sweep_flow.with_options(task_runner=runner.tasks)(plan, runner.jobs)


# Ray sends a flow and its parameters along with each task, so they hold nothing that is open.
@flow(name="textmill-sweep", persist_result=False, validate_parameters=False)
def sweep_flow(plan: Plan, jobs: int) -> Sweep:
    folder = plan.project.state / "sweeps" / plan.question
    with _alone_in(folder), open_store(plan.project) as store:
        sweep = Sweep.open(store, plan.pipeline, plan.question, plan.space_as_text)
        store.set_tags(sweep.run, {"prefect.flow_run": str(flow_run.id)})
        try:
            _Trials(plan, sweep, folder, jobs).run()
        except BaseException as error:
            sweep.close("FAILED" if isinstance(error, Exception) else "KILLED")
            raise
        sweep.close("FINISHED")
    return sweep


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """The project's own lock stays free, so that a long sweep holds up no retraining."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise ProjectBusy("This sweep is running already. `textmill sweep` shows it.") from None
    with held:
        yield


class _Trials:
    def __init__(self, plan: Plan, sweep: Sweep, folder: Path, jobs: int) -> None:
        self._plan, self._sweep, self._folder, self._jobs = plan, sweep, folder, jobs
        self._unfinished = [trial for trial in sweep.trials if trial.score is None]
        self._running: dict[PrefectFuture[Any], tuple[Trial, Project]] = {}
        self._ended: SimpleQueue[PrefectFuture[Any]] = SimpleQueue()
        self._errors: list[Exception] = []

    def run(self) -> None:
        sweep = self._sweep
        if scored := len(sweep.trials) - len(self._unfinished):
            log.info("%s has scored %d of %d trials.", sweep.name, scored, self._total)
        stopping.clear()
        try:
            while True:
                while len(self._running) < self._jobs and (trial := self._next()):
                    self._start(trial)
                if not self._running:
                    break
                self._collect(self._ended.get())
        finally:
            stopping.set()
        shutil.rmtree(self._folder, ignore_errors=True)
        if self._errors and sweep.best is None:
            is_mistake = all(isinstance(error, UserError) for error in self._errors)
            problem = f"Every trial failed. The first: {without_credentials(self._errors[0])}"
            raise UserError(problem) if is_mistake else OSError(problem)

    @property
    def _total(self) -> int:
        return max(self._plan.trials, len(self._sweep.trials))

    def _next(self) -> Trial | None:
        if self._unfinished:
            return self._unfinished.pop(0)
        if len(self._sweep.trials) < self._plan.trials and (changes := self._new_changes()):
            return self._sweep.add(changes)
        return None

    def _new_changes(self) -> Changes | None:
        plan, trials = self._plan, self._sweep.trials
        if not plan.is_search:
            used = [trial.changes for trial in trials]
            return next((changes for changes in grid(plan.space) if changes not in used), None)
        from textmill.orchestration.sweep.search import Tried, suggest

        tried = [Tried(trial.changes, trial.score, bool(trial.error)) for trial in trials]
        return suggest(plan.space, tried, plan.allows)

    def _start(self, trial: Trial) -> None:
        log.info("Trial %d of %d: %s", trial.number, self._total, describe(trial.changes))
        root, draft = self._folder / str(trial.number), self._plan.draft(trial.changes)
        workspace = self._frozen.workspace(root, draft)
        self._sweep.start(trial, workspace)
        # On another machine, too, a trial records where this process does.
        env = {name: value for name, value in os.environ.items() if name.startswith("MLFLOW_")}
        task = trial_task.with_options(name="trial", task_run_name=trial.name)
        future = task.submit(workspace, {"MLFLOW_TRACKING_URI": "", **env})
        self._running[future] = trial, workspace
        future.add_done_callback(self._ended.put)

    @cached_property
    def _frozen(self) -> Frozen:
        return self._plan.inputs.freeze(self._folder / "inputs")

    def _collect(self, future: PrefectFuture[Any]) -> None:
        trial, workspace = self._running.pop(future)
        try:
            future.result()
        except Exception as error:
            self._errors.append(error)
            trial = self._sweep.fail(trial, error, log_file(workspace))
            log.warning("Trial %d failed: %s", trial.number, trial.error)
        else:
            rows = digest(Splits(workspace.artifacts(self._plan.pipeline).splits).path("valid"))
            trial = self._sweep.finish(trial, workspace, rows, log_file(workspace))
            log.info("Trial %d scores %s %.2f.", trial.number, trial.metric, trial.score)
        shutil.rmtree(workspace.root)
