"""The flow: version the data, run the stale stages, then the gate."""

import json
import logging
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.artifacts import create_link_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.runtime import flow_run

from textmill.errors import UserError, without_credentials
from textmill.orchestration.notify import notify
from textmill.project import remote, versions
from textmill.project.changes import apply_changes
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.tracking.data_check import FINDINGS, check_against_champion
from textmill.tracking.gate import Outcome, gate
from textmill.tracking.report import attach_report
from textmill.tracking.starting import choose_start
from textmill.tracking.store import open_store
from textmill.version import __version__

log = logging.getLogger(__name__)


@dataclass
class Retrained:
    outcomes: list[Outcome] = field(default_factory=list)
    errors: dict[str, Exception] = field(default_factory=dict)  # by pipeline


class RetrainFailed(Exception):
    """Some pipelines failed. The others went on, and `retrained` has their outcomes."""

    def __init__(self, retrained: Retrained) -> None:
        errors = retrained.errors.items()
        super().__init__(without_credentials("\n".join(f"{n}: {error}" for n, error in errors)))
        self.retrained = retrained

    @property
    def is_mistake(self) -> bool:
        return all(isinstance(error, UserError) for error in self.retrained.errors.values())


def _may_pass(_task: Any, _run: Any, state: State[Any]) -> bool:
    """A killed stage or a lost server is worth another try. A mistake in the data is not."""
    error = state.result(raise_on_failure=False)
    if may_pass := isinstance(error, OSError):
        log.warning("%s\nTrying again.", without_credentials(error))
    return may_pass


# DVC decides what is stale, so Prefect's own cache is off.
step = task(
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=2,
    retry_delay_seconds=[1, 10],
    retry_condition_fn=_may_pass,
)


@step
def version_data(project: Project) -> None:
    versions.mend_half_written(project)
    pin = project.version_file
    if pin.exists() and pin.read_text().strip() != __version__:
        log.info("The project moves to textmill %s, so every stage runs again.", __version__)
        pin.write_text(f"{__version__}\n")
    remote.pull_data(project)
    versions.version_data(project)
    remote.remember_data(project)


@step
def run_stage(project: Project, stage: str, pipeline: str) -> None:
    log.info("%s: %s", pipeline, stage)
    versions.reproduce(project, stage, pipeline)


@step
def push(project: Project) -> None:
    remote.push(project)


@step
def check_data(project: Project, pipeline: str, accept: bool) -> list[str]:
    with open_store(project) as store:
        return check_against_champion(store, pipeline, accept)


@step
def move_start(project: Project, pipeline: str) -> list[str]:
    """Returns the stages that are then stale."""
    # Asked afresh: cleaning may have given the same rows as before.
    if "train" in versions.stale_stages(project, pipeline):
        with open_store(project) as store:
            choose_start(store, Parameters(project).pipeline(pipeline))
    return versions.stale_stages(project, pipeline)


@step
def decide(project: Project, pipeline: str, findings: list[str]) -> Outcome:
    with open_store(project) as store:
        outcome = gate(store, Parameters(project).pipeline(pipeline))
        run = store.client.get_run(outcome.run_id)
        if "prefect.flow_run" not in run.data.tags:
            tags = {"prefect.flow_run": str(flow_run.id), FINDINGS: json.dumps(findings)}
            store.set_tags(run, tags)
        report = attach_report(store, run)
        shutil.copyfile(report, project.artifacts(pipeline).report)
        link = f"{store.page}/{outcome.run_id}/artifacts/report.html"
        link = store.uri.rstrip("/") + link if store.is_served else report.as_uri()
    description = f"{outcome.run}: {outcome.sentence}"
    create_link_artifact(without_credentials(link), "report.html", description=description)
    return outcome


def _retrain_one(project: Project, pipeline: str, accept_data: bool) -> Outcome:
    settings = Parameters(project).pipeline(pipeline)
    folder = project.data / settings.data.folder
    if not folder.is_dir():
        raise UserError(f"{folder} is missing. Put the pipeline's files there.")
    stale = versions.stale_stages(project, pipeline)
    reading = [stage for stage in stale if stage in ("validate", "clean")]
    for stage in reading:
        run_stage.with_options(name=stage)(project, stage, pipeline)
    findings = check_data(project, pipeline, accept_data)
    stale = stale[len(reading) :]
    if settings.starts_from or settings.heading.starting_run:
        stale = move_start(project, pipeline)
    for stage in stale:
        run_stage.with_options(name=stage)(project, stage, pipeline)
    return decide(project, pipeline, findings)


@flow(name="textmill-retrain", persist_result=False)
def retrain(
    folder: str, pipelines: list[str] | None = None, accept_data: bool = False
) -> Retrained:
    """Bring these pipelines of the project in `folder`, or all of them, up to date."""
    project, retrained = Project.find(Path(folder)), Retrained()
    with project.locked():
        try:
            apply_changes(project, [], {})
            names = Parameters(project).select(pipelines or [])
            version_data(project)
        except Exception as error:
            notify("failed", project, None, str(error))
            raise
        for name in names:
            try:
                outcome = _retrain_one(project, name, accept_data)
            except Exception as error:
                retrained.errors[name] = error
                notify("failed", project, name, str(error))
            else:
                retrained.outcomes.append(outcome)
                if outcome.verdict == "promoted":
                    notify("promoted", project, name, outcome.sentence)
        try:
            push(project)
        except Exception as error:
            retrained.errors["push"] = error
            notify("failed", project, None, str(error))
    if retrained.errors:
        raise RetrainFailed(retrained)
    return retrained
