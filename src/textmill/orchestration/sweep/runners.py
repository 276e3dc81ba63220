"""Where trials run: in processes on this machine, or on a Ray cluster."""

import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from prefect.settings import get_current_settings
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from textmill.errors import UserError
from textmill.orchestration.sweep.plan import Plan
from textmill.project.pipeline import flatten
from textmill.tracking.local import server_uri
from textmill.training.cluster.machines import Machine, joined_cluster, machines, share_of_each


class Runner(NamedTuple):
    tasks: TaskRunner[Any]
    jobs: int  # trials at once


@contextmanager
def on_this_machine(jobs: int | None) -> Iterator[Runner]:
    yield Runner(ThreadPoolTaskRunner(max_workers=jobs or 1), jobs or 1)


@contextmanager
def on_ray(plan: Plan, jobs: int | None) -> Iterator[Runner]:
    """By default a trial has a machine to itself, or a GPU."""
    if any(flatten(draft.values).get("train.workers", 1) > 1 for draft in plan.drafts):
        raise UserError(
            "Trials would take the machines that their own train.workers need. Leave out --ray, "
            "or add --set train.workers=1."
        )
    with joined_cluster():
        from prefect_ray import RayTaskRunner
        from prefect_ray.context import remote_options

        cluster = machines()
        check_records_are_in_reach(cluster)
        _check_project_is_in_reach(plan, cluster)
        jobs = min(jobs or sum(machine.gpus for machine in cluster) or len(cluster), plan.trials)
        share = share_of_each(jobs, cluster)
        with remote_options(num_cpus=share.cpus, num_gpus=share.gpus):
            yield Runner(RayTaskRunner(), jobs)


def check_records_are_in_reach(cluster: list[Machine]) -> None:
    if all(machine.host == socket.gethostname() for machine in cluster):
        return
    is_own_server = "//127.0.0.1" in (get_current_settings().api.url or "//127.0.0.1")
    if is_own_server or (server_uri() or "sqlite").startswith("sqlite"):
        raise UserError(
            "Trials on other machines need servers to report to. Set MLFLOW_TRACKING_URI and "
            "PREFECT_API_URL to addresses that every machine can reach."
        )


def _check_project_is_in_reach(plan: Plan, cluster: list[Machine]) -> None:
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    plan.project.state.mkdir(exist_ok=True)
    # A new folder, since a copy of the project at the same path would have all the old ones.
    with tempfile.TemporaryDirectory(dir=plan.project.state) as sign:
        exists = ray.remote(num_cpus=0)(lambda: os.path.isdir(sign))  # noqa: PTH112
        places = (NodeAffinitySchedulingStrategy(machine.id, soft=False) for machine in cluster)
        answers = ray.get([exists.options(scheduling_strategy=place).remote() for place in places])
    for machine, is_there in zip(cluster, answers, strict=True):
        if not is_there:
            raise UserError(
                f"{machine.host} does not see {plan.project.root}. Put the project on a file "
                "system that every machine has at the same path."
            )
