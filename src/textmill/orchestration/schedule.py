"""A Prefect deployment of the retraining flow, served from this process."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from datetime import timedelta
from typing import cast
from uuid import UUID

from prefect import flow, get_client
from prefect.client.schemas.filters import (
    DeploymentFilter,
    DeploymentFilterId,
    FlowRunFilter,
    FlowRunFilterState,
    FlowRunFilterStateType,
)
from prefect.client.schemas.objects import (
    ConcurrencyLimitConfig,
    ConcurrencyLimitStrategy,
    State,
    StateType,
)
from prefect.runner import Runner
from prefect.schedules import Cron, Interval
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Crashed
from prefect.types.entrypoint import EntrypointType

from textmill.environment import show_progress, variables
from textmill.errors import without_credentials
from textmill.files import digest
from textmill.orchestration.retrain import retrain
from textmill.orchestration.timetable import Timetable
from textmill.processes import end_with
from textmill.project.layout import Project, ProjectBusy
from textmill.project.parameters import Parameters

_OWNER = "TEXTMILL_SCHEDULE_PROCESS"

log = logging.getLogger(__name__)


@flow(name="textmill-scheduled", persist_result=False)
def scheduled_retrain(folder: str, pipelines: list[str]) -> State[None] | None:
    """One firing of a schedule, in a process of its own."""
    end_with(int(os.environ[_OWNER]))
    show_progress()
    try:
        retrained = retrain.fn(folder, pipelines)
    except ProjectBusy as error:
        log.info("Skipped: %s", error)
        return Cancelled(message=str(error))
    except Exception as error:
        log.error("textmill: %s", without_credentials(error))
        raise
    for outcome in retrained.outcomes:
        log.info("%s: %s", outcome.pipeline, outcome.sentence)
    return None


def serve_schedule(
    project: Project, pipelines: list[str], timetable: Timetable, on_ready: Callable[[str], None]
) -> None:
    """Retrain whenever the timetable says. `on_ready` is given the address of Prefect's UI."""
    if timetable.cron:
        schedule = Cron(timetable.cron, timezone=timetable.zone)
    else:
        schedule = Interval(timedelta(seconds=timetable.seconds), timezone=timetable.zone)
    # On a shared server, each copy of a project has a deployment of its own.
    place = digest(socket.gethostname(), str(project.root))[:6]
    runner = Runner(query_seconds=2, prefetch_seconds=0, pause_on_shutdown=True)
    deployment = runner.add_flow(
        scheduled_retrain,
        name="-".join([Parameters(project).project_name, *pipelines, place]),
        schedule=schedule,
        parameters={"folder": str(project.root), "pipelines": pipelines},
        # A plain limit would queue the runs that fall due while one is at work.
        concurrency_limit=ConcurrencyLimitConfig(
            limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
        ),
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    _end_dead_runs(cast(UUID, deployment))
    log.info("Retraining %s. Ctrl-C stops it.", timetable)
    on_ready(without_credentials(get_current_settings().ui_url))
    with variables(**{_OWNER: str(os.getpid())}):
        asyncio.run(runner.start())


def _end_dead_runs(deployment: UUID) -> None:
    """After `kill -9`, a run would stay Running and hold the only slot for minutes."""
    open_states = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]
    state = FlowRunFilterState(type=FlowRunFilterStateType(any_=open_states))
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(
            deployment_filter=DeploymentFilter(id=DeploymentFilterId(any_=[deployment])),
            flow_run_filter=FlowRunFilter(state=state),
        ):
            client.set_flow_run_state(run.id, Crashed(message="Its schedule died."), force=True)
