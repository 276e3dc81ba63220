"""Kills, a full disk, a lost server and edits under way. `TEXTMILL_KILLS=30` kills more often."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import replace

import psutil
import pytest
from support import servers
from support.projects import TINY_TRANSFORMER, Workspace, news, wait_until, write_pairs

from textmill.processes import free_port
from textmill.project import versions
from textmill.project.layout import Project
from textmill.project.starter import synthetic_pairs
from textmill.tracking.local import sqlite_uri

pytestmark = pytest.mark.ci

KILLS = int(os.environ.get("TEXTMILL_KILLS", "3"))
PAIRS = synthetic_pairs(800)


def transformer_project(root, **env):
    return Workspace.at(root, **env).init(PAIRS, changes=TINY_TRANSFORMER)


def vector_project(root):
    changes = {"train.epochs": 150, "train.dimensions": 64, "tokenize.min_count": 1}
    return Workspace.at(root).init(news(3000), "embed", "word2vec", changes)


def strike(process, chance):
    """Signal the command, its stage or its whole group, as a user, a terminal or the system may."""
    how = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
    whom = chance.choice(["command", "stage", "group"])
    with suppress(ProcessLookupError, psutil.NoSuchProcess):
        children = psutil.Process(process.pid).children()
        stages = [child for child in children if "stage" in child.cmdline()]
        if whom == "stage" and stages:
            stages[0].send_signal(how)
        elif whom == "command" and (how, process.args[0]) != (signal.SIGINT, "dvc"):
            process.send_signal(how)
        else:  # DVC ignores Ctrl-C that does not reach its stage too
            os.killpg(process.pid, how)
    return f"{how.name} to the {whom} of {process.args}"


@pytest.mark.parametrize("make_project", [transformer_project, vector_project])
def test_killed_runs_end_with_the_weights_of_an_unbroken_one(make_project, tmp_path):
    fresh = make_project(tmp_path / "fresh")
    unbroken = replace(fresh, root=shutil.copytree(fresh.root, tmp_path / "unbroken"))
    start = time.monotonic()
    unbroken.textmill("retrain")
    seconds = time.monotonic() - start

    chance, kills = random.Random(0), 0
    while kills < KILLS:
        project = replace(fresh, root=shutil.copytree(fresh.root, tmp_path / f"after-{kills}"))
        log, status = tmp_path / f"after-{kills}.log", None
        while kills < KILLS and status != 0:
            command = chance.choice([("textmill", "retrain"), ("dvc", "repro")])
            process = project.start(*command, log=log)
            try:
                assert process.wait(timeout=chance.uniform(0, 0.5 * seconds)) == 0, log.read_text()
            except subprocess.TimeoutExpired:
                kills += 1
                print(kills, strike(process, chance))
            status = process.wait(timeout=300)
            wait_until(lambda project=project: not project.processes(), seconds=30)
        project.textmill("retrain")
        assert project.weights() == unbroken.weights()
        (run,) = project.runs()
        assert run.info.status == "FINISHED"
        assert run.data.metrics == unbroken.runs()[0].data.metrics
        steps = [m.step for m in project.mlflow.get_metric_history(run.info.run_id, "val_loss")]
        assert len(steps) == len(set(steps))


def test_half_written_dvc_files_are_made_again(tmp_path):
    project = Workspace.at(tmp_path / "project").init(news(200), "summarize", "ranker")
    project.repro()
    for name, kept in {"dvc.lock": 95, "data.dvc": 0, ".dvc/tmp/rwlock": 3}.items():
        os.truncate(project.root / name, kept)
    assert project.json("retrain")[0]["run"] == "main-1"
    assert project.repro() == []

    conflict = "<<<<<<< ours\n=======\n>>>>>>> theirs\n"
    (project.root / "data.dvc").write_text(conflict)
    assert "merge conflict" in project.textmill("retrain", status=2).stderr
    assert (project.root / "data.dvc").read_text() == conflict


@pytest.mark.parametrize("name", ["dvc.lock", ".dvc/tmp/rwlock"])
def test_a_file_that_dvc_half_wrote_in_mid_flow_is_no_mistake_of_the_user(tmp_path, name):
    workspace = Workspace.at(tmp_path / "project").init(news(200), "summarize", "ranker")
    project = Project(workspace.root)
    versions.reproduce(project, "validate", "main")
    os.truncate(project.root / name, 20)
    with pytest.raises(versions.StageFailed):
        versions.reproduce(project, "clean", "main")
    versions.reproduce(project, "clean", "main")
    assert versions.stale_stages(project, "main")[0] == "tokenize"


def test_a_failing_database_is_named_without_a_traceback(tmp_path):
    project = Workspace.at(tmp_path / "project").init(news(200), "summarize", "lead")
    project.textmill("runs")
    database = project.root / "mlflow.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("ALTER TABLE runs RENAME COLUMN status TO lost")
    said = [project.textmill("runs", status=1).stderr]
    database.write_text("no database " * 100)
    said.append(project.textmill("runs", status=1).stderr)
    assert all("mlflow.db failed" in text and "Traceback" not in text for text in said), said


def test_training_outlives_its_tracking_server(tmp_path):
    port, database = free_port(), sqlite_uri(tmp_path / "server.db")
    uri = f"http://someone:hunter2@127.0.0.1:{port}"
    project = transformer_project(
        tmp_path / "project", MLFLOW_TRACKING_URI=uri, MLFLOW_HTTP_REQUEST_MAX_RETRIES="0"
    )
    log = tmp_path / "repro.log"
    with servers.mlflow_server(tmp_path / "mlflow", database, port):
        process = project.start("dvc", "repro", log=log)
        wait_until(lambda: "Epoch 1/" in log.read_text())
        family = psutil.Process(process.pid).children(recursive=True)
        stage = next(child for child in family if "stage" in child.cmdline())
        stage.suspend()  # or it might finish before the server is down
        wait_until(lambda: project.mlflow.get_experiment_by_name(project.name) and project.runs())
    stage.resume()
    assert process.wait(timeout=300) != 0
    assert "MLflow at http://***@" in log.read_text()
    assert "hunter2" not in log.read_text()
    assert "Traceback" not in log.read_text()

    with servers.mlflow_server(tmp_path / "mlflow", database, port):
        assert project.repro() == ["evaluate@main"]
        assert all(run.info.status != "RUNNING" for run in project.runs())
        run = project.runs()[-1]
        assert len(project.mlflow.get_metric_history(run.info.run_id, "val_loss")) == 8
        assert "hunter2" not in str(run.data.tags) + project.artifacts().report.read_text()


@pytest.mark.parametrize("edited", ["data", "parameters"])
def test_an_edit_during_a_run_is_never_recorded_as_what_was_used(tmp_path, edited):
    project = Workspace.at(tmp_path / "project").init(news(200), "summarize", "ranker")
    log = tmp_path / "repro.log"
    process = project.start("dvc", "repro", log=log)
    if edited == "data":
        wait_until(project.artifacts().validation.exists, pause=0.005)
        write_pairs(project.root / "data" / "main" / "more.tsv", news(20, start=200))
    else:
        wait_until(project.artifacts().tokens.exists, pause=0.005)
        file = project.root / "params.yaml"
        file.write_text(file.read_text().replace("test_share: 0.1", "test_share: 0.2"))
    assert process.wait(timeout=120) != 0
    assert "Run it again" in log.read_text()
    assert not project.artifacts().metrics.exists()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", disk]).returncode:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 20))


def test_on_a_full_disk_the_champion_still_answers(small_disk):
    project = Workspace.at(small_disk / "project").init(news(200), "summarize", "ranker")
    project.textmill("retrain")
    write_pairs(project.root / "data" / "main" / "more.tsv", news(100, start=200))

    # The disk fills while the flow is at work.
    log = small_disk.parent / "retrain.log"
    process = project.start("textmill", "retrain", log=log)
    wait_until(lambda: "main: tokenize" in log.read_text())
    while process.poll() is None:
        fill(small_disk)
        time.sleep(0.01)
    assert process.returncode == 1, log.read_text()
    assert "Traceback" not in log.read_text()
    assert "is full" in log.read_text()

    fill(small_disk)
    assert "is full" in project.textmill("retrain", status=1).stderr
    text, summary = news(1, start=902)[0]
    assert project.textmill("predict", "main", input=text).stdout.strip() == summary
    (small_disk / "filler").unlink()
    assert project.json("retrain")[0]["run"] == "main-2"
