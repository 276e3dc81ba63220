"""A week in the life of a schedule, against a real Prefect server."""

import random
import signal
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from itertools import pairwise

import httpx
import pytest
from support.projects import TINY_TRANSFORMER, Workspace, wait_until, write_pairs
from support.servers import webhook

from textmill.project.layout import Project, ProjectBusy
from textmill.project.starter import synthetic_pairs

pytestmark = pytest.mark.ci

PAIRS = synthetic_pairs(1800)


class Schedule:
    def __init__(self, project, log):
        self.project, self.log = project, log

    def start(self):
        self.log.write_text("")
        self.process = self.project.start("textmill", "schedule", "--every", "8s", log=self.log)
        wait_until(lambda: "Prefect UI: " in self.log.read_text())
        self.ui = self.log.read_text().partition("Prefect UI: ")[2].split()[0]

    def end(self, how):
        self.process.send_signal(how)
        self.process.wait(timeout=60)
        wait_until(lambda: not self.project.processes(), seconds=20)

    def flow_runs(self):
        return httpx.post(f"{self.ui}/api/flow_runs/filter", timeout=60).json()

    @contextmanager
    def between_runs(self):
        """Then wait for the next firing that does any work, which becomes `self.last`."""
        with ExitStack() as stack:

            def take_the_lock():
                with suppress(ProjectBusy):
                    return stack.enter_context(Project(self.project.root).locked()) is None

            wait_until(take_the_lock, seconds=300)
            yield
            since = datetime.now(UTC)

        def ended():
            for run in self.flow_runs():
                done = run["state_type"] in ("COMPLETED", "FAILED")
                if done and datetime.fromisoformat(run["start_time"]) > since:
                    return run
            return None

        self.last = wait_until(ended, seconds=400, pause=1)


def test_a_week(tmp_path):
    with webhook() as (address, messages):
        project = Workspace.at(tmp_path / "project", TEXTMILL_WEBHOOK=address)
        project.init(PAIRS[:800], changes=TINY_TRANSFORMER)
        schedule = Schedule(project, tmp_path / "schedule.log")
        try:
            play(project, schedule, messages)
        finally:
            schedule.end(signal.SIGTERM)
    assert "secret-path" not in schedule.log.read_text()
    assert project.outside_contacts() == ""
    assert all(run.info.status == "FINISHED" for run in project.runs())


def play(project, schedule, messages):
    file = project.root / "data" / "main" / "pairs.tsv"

    def champion():
        version = project.mlflow.get_model_version_by_alias(f"{project.name}.main", "champion")
        return project.mlflow.get_run(version.run_id).info.run_name

    # Monday: the schedule is killed in its first training, started again, and promotes.
    schedule.start()
    assert (
        "<html"
        in httpx.get(schedule.ui, follow_redirects=True, headers={"Accept": "text/html"}).text
    )
    wait_until(lambda: "Epoch 1/" in schedule.log.read_text(), seconds=300)
    schedule.end(signal.SIGKILL)
    schedule.start()
    wait_until(lambda: messages, seconds=300)
    assert (messages.pop()["event"], champion()) == ("promoted", "main-1")

    # Tuesday: nothing changed, so nothing is trained.
    with schedule.between_runs():
        schedule.log.write_text("")
    assert schedule.last["state_type"] == "COMPLETED"
    assert "main: train" not in schedule.log.read_text()
    assert len(project.runs()) == 1

    # Wednesday: more data.
    with schedule.between_runs():
        write_pairs(file, PAIRS)
    assert champion() == "main-2"
    assert "better than the champion" in messages.pop()["text"]

    # Thursday: the targets are shuffled.
    sources, targets = zip(*PAIRS, strict=True)
    with schedule.between_runs():
        write_pairs(file, zip(sources, random.Random(0).sample(targets, len(PAIRS)), strict=True))
    assert schedule.last["state_type"] == "COMPLETED"
    assert project.runs()[2].data.tags["textmill.verdict"].startswith("Not promoted")
    assert (champion(), messages) == ("main-2", [])

    # Friday: the columns are swapped.
    with schedule.between_runs():
        write_pairs(file, zip(targets, sources, strict=True))
    assert schedule.last["state_type"] == "FAILED"
    assert messages[0]["event"] == "failed"
    assert "swapped" in messages[0]["message"]
    assert len(project.runs()) == 3

    # Saturday: Wednesday's data is back, and its model is rolled back. Sunday: it stays out.
    with schedule.between_runs():
        write_pairs(file, PAIRS)
        project.textmill("rollback", "--reason", "a complaint")
    assert schedule.last["state_type"] == "COMPLETED"
    assert "was rolled back" in schedule.log.read_text()
    assert (champion(), len(project.runs())) == ("main-1", 3)

    runs = schedule.flow_runs()
    worked = sorted(
        (run["start_time"], run["end_time"]) for run in runs if run["state_type"] == "COMPLETED"
    )
    assert all(end <= start for (_, end), (start, _) in pairwise(worked))
    assert any(run["state_type"] == "CANCELLED" for run in runs)  # due during a training
    assert sum(run["state_name"] == "Late" for run in runs) <= 1
