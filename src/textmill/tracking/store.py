"""A project's MLflow experiment, in its own store or on a server."""

from __future__ import annotations

import getpass
import logging
import math
import socket
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import psutil
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag, ViewType
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from textmill.environment import cache_folder
from textmill.errors import UserError, without_credentials
from textmill.files import digest, written_aside
from textmill.processes import is_alive
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.project.pipeline import flatten
from textmill.tracking.local import artifact_root, local_uri, server_uri
from textmill.training.history import Epoch

PIPELINE = "textmill.pipeline"
TRAINING = "textmill.training"  # the digest of the inputs of a training that opened the run
MODEL = "textmill.model"  # the digest of the trained model
RECORD = "textmill.record"  # the digest of the scores and of what they came from
COMPLETE = "textmill.complete"  # set last, when the whole record is stored
_WRITER = "textmill.writer"  # the host and process that keep the run open, and since when


class StoreFailed(OSError):
    """MLflow could not be reached or written, which may pass."""


@contextmanager
def open_store(project: Project) -> Iterator[Store]:
    # It prints the traceback of each database error before it raises the same.
    logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)
    try:
        yield Store(project)
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        place = server_uri() or project.database
        reason = str(error).partition("\n")[0][:400]
        raise StoreFailed(without_credentials(f"MLflow at {place} failed: {reason}")) from None


def all_pages(search: Callable[..., Any]) -> Iterator[Any]:
    page = search()
    yield from page
    while page.token:
        page = search(page_token=page.token)
        yield from page


class Store:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.name = Parameters(project).project_name
        self.uri = server_uri() or local_uri(project, self.name)
        self.client = MlflowClient(self.uri)
        self.experiment_id = self._experiment_id()
        # A trial's run has this label in place of its pipeline, so the gate never meets it.
        self.trial = project.trial_file.read_text() if project.trial_file.exists() else None

    @property
    def is_served(self) -> bool:
        return self.uri.startswith(("http", "databricks"))

    @property
    def page(self) -> str:
        """The runs' place in MLflow's UI."""
        return f"/#/experiments/{self.experiment_id}/runs"

    def _experiment_id(self) -> str:
        experiment = self.client.get_experiment_by_name(self.name)
        if experiment is None:
            # A server says itself where artifacts go.
            location = None if self.is_served else f"{artifact_root(self.project)}/{self.name}"
            # The UI would otherwise ask what kind of experiment this is.
            tags = {"mlflow.experimentKind": "custom_model_development"}
            try:
                return str(self.client.create_experiment(self.name, location, tags))
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":
                    raise
                return self._experiment_id()
        if experiment.lifecycle_stage == "deleted":
            raise UserError(
                f"The MLflow experiment {self.name} was deleted. Restore it with `mlflow "
                f"experiments restore -x {experiment.experiment_id}`, or change `project` in "
                "params.yaml to start afresh."
            )
        return str(experiment.experiment_id)

    def runs(
        self, tags: Mapping[str, str], status: str | None = None, deleted: bool = False
    ) -> Iterator[Run]:
        """Newest first. The values are digests and checked names, so they need no escaping."""
        if self.trial:
            tags = {**tags, PIPELINE: self.trial}
        terms = [f"tags.`{key}` = '{value}'" for key, value in tags.items()]
        terms += [f"attributes.status = '{status}'"] if status else []
        view = ViewType.ALL if deleted else ViewType.ACTIVE_ONLY
        search = partial(self.client.search_runs, [self.experiment_id], " AND ".join(terms), view)
        return all_pages(partial(search, max_results=200))

    def find_run(self, reference: str) -> Run:
        """A complete run by its name, by its id or the start of that, or as NAME@latest."""
        pipeline = reference.removesuffix("@latest") if reference.endswith("@latest") else None
        runs = self.runs({COMPLETE: "true"})
        if pipeline:
            found = [run for run in runs if run.data.tags[PIPELINE] == pipeline][:1]
        else:
            found = [
                run
                for run in runs
                if run.info.run_name == reference
                or (len(reference) >= 6 and run.info.run_id.startswith(reference))
            ]
        if len(found) != 1:
            count = "several runs" if found else "no scored run"
            raise UserError(f"{reference!r} names {count}. `textmill runs` lists them.")
        return found[0]

    def start_run(self, pipeline: str, tags: Mapping[str, str], run: Run | None = None) -> Run:
        """Open a new run, or `run` again, in the name of this process."""
        writer = f"{socket.gethostname()} {psutil.Process().pid} {time.time():.0f}"
        tags = {**tags, PIPELINE: self.trial or pipeline, _WRITER: writer}
        if self.trial:
            run = next(self.runs({}))
        if run is None:
            # The history of champions may still name a run that was deleted.
            earlier = self.runs({PIPELINE: pipeline}, deleted=True)
            names = (other.info.run_name.rpartition("-")[2] for other in earlier)
            number = max((int(name) for name in names if name.isdecimal()), default=0) + 1
            tags["mlflow.user"] = user_name()
            return self.client.create_run(
                self.experiment_id, tags=tags, run_name=f"{pipeline}-{number}"
            )
        self.set_tags(run, tags)
        self.client.update_run(run.info.run_id, status="RUNNING")
        return self.client.get_run(run.info.run_id)

    def close_abandoned_runs(self) -> None:
        """A process that is killed cannot close its run."""
        for run in list(self.runs({}, status="RUNNING")):
            host, *process = run.data.tags.get(_WRITER, "").split(" ")
            if host == socket.gethostname() and not _is_running(*map(int, process)):
                self.client.set_terminated(run.info.run_id, "KILLED")

    def set_tags(self, run: Run, tags: Mapping[str, str]) -> None:
        self.client.log_batch(run.info.run_id, tags=[RunTag(*item) for item in tags.items()])

    def log_parameters(self, run: Run, values: Mapping[str, Any]) -> None:
        parameters = [Param(key, str(value)) for key, value in flatten(values).items()]
        self.client.log_batch(run.info.run_id, params=parameters)

    def log_figures(self, run: Run, figures: Mapping[str, float]) -> None:
        new = [_metric(k, value, 0) for k, value in figures.items() if k not in run.data.metrics]
        self.client.log_batch(run.info.run_id, metrics=new)

    def log_epochs(self, run: Run, epochs: Iterable[Epoch]) -> None:
        """Only those that the run lacks: MLflow would store a repeated step twice."""
        logged = {m.step for m in self.client.get_metric_history(run.info.run_id, "val_loss")}
        metrics = [
            _metric(key, value, epoch.epoch)
            for epoch in epochs
            for key, value in asdict(epoch).items()
            if key != "epoch" and epoch.epoch not in logged and math.isfinite(value)
        ]
        self.client.log_batch(run.info.run_id, metrics=metrics)

    def is_on_disk(self, run: Run) -> bool:
        return urlparse(run.info.artifact_uri).scheme in ("", "file")

    def artifact(self, run: Run, path: str) -> Path:
        """A file or folder of a complete run, on this machine. Read it, and do not change it."""
        if self.is_on_disk(run):
            return Path(url2pathname(urlparse(run.info.artifact_uri).path)) / path
        # A new verdict replaces some of a run's files, and always changes its tags.
        state = "" if path == "model" else str(sorted(run.data.tags.items()))
        kept = cache_folder() / "runs" / digest(run.info.run_id, path, state) / Path(path).name
        if not kept.exists():
            with written_aside(kept) as draft:
                scratch = draft.with_name("download")
                scratch.mkdir()
                fetched = self.client.download_artifacts(run.info.run_id, path, str(scratch))
                Path(fetched).replace(draft)
        return kept


def pipeline_of(run: Run) -> str:
    """A trial's label starts with its pipeline's name."""
    return str(run.data.tags[PIPELINE].partition(".")[0])


def user_name() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return "unknown"


def _is_running(pid: int, since: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        # After a restart, another process may have the number.
        return is_alive(process) and process.create_time() < since + 5
    return False


def _metric(key: str, value: float, step: int) -> Metric:
    return Metric(key, float(value), int(time.time() * 1000), step)
