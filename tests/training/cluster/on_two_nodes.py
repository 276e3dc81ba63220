"""Run by test_cluster.py, in a network namespace. The last test takes a node away."""

import logging
import os
import sys
import time
from contextlib import suppress
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
from support.cluster import is_isolated, local_cluster
from support.networks import SIZE, random_pairs
from support.projects import Workspace, wait_until

from textmill.errors import UserError
from textmill.models.transformer.architecture import Architecture
from textmill.models.transformer.network import Transformer
from textmill.orchestration.sweep.plan import Plan
from textmill.orchestration.sweep.runners import on_ray
from textmill.processes import free_port
from textmill.project.layout import Project
from textmill.project.starter import synthetic_pairs
from textmill.text.tokenizer import END, START, UNKNOWN
from textmill.training.batches import count_batches
from textmill.training.checkpoints import Checkpoints
from textmill.training.cluster.fit import fit_on_cluster
from textmill.training.cluster.machines import joined_cluster, machines
from textmill.training.history import read_history
from textmill.training.loop import fit
from textmill.training.settings import LoopSettings
from textmill.training.step import Stepper

assert is_isolated(), "run test_cluster.py"

ARCHITECTURE = Architecture(SIZE, 16, 2, 32, 1, 1, 16, 4.0, START, END, UNKNOWN)
BUILD = partial(Transformer, ARCHITECTURE, ARCHITECTURE.initial_weights(1), dropout=0.1)
TRAIN, VALID = random_pairs(130), random_pairs(25, seed=1)
SETTINGS = LoopSettings(
    epochs=4,
    batch_rows=10,
    accumulate=4,
    workers=2,
    optimizer="adamw",
    warmup_steps=2,
    clip_norm=1.0,
)


@pytest.fixture(scope="module")
def cluster():
    with local_cluster() as cluster:
        yield cluster


def on_cluster(folder, on_epoch=lambda epoch: None, settings=SETTINGS):
    return fit_on_cluster(BUILD, TRAIN, VALID, settings, Checkpoints(folder), on_epoch)


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    checkpoints = Checkpoints(tmp_path_factory.mktemp("alone"))
    return fit(Stepper(BUILD(), SETTINGS), TRAIN, VALID, SETTINGS, checkpoints, lambda epoch: None)


@pytest.fixture(scope="module")
def together(cluster, tmp_path_factory):
    return on_cluster(tmp_path_factory.mktemp("together"))


def assert_same_but_for_rounding(fitted, other):
    gap = max(np.abs(fitted.weights[name] - array).max() for name, array in other.weights.items())
    print(f"The largest gap between weights is {gap:.1e}.")
    assert gap < 1e-5
    curves = ([astuple(epoch) for epoch in each.history] for each in (fitted, other))
    np.testing.assert_allclose(*curves, rtol=1e-6)


def processes(title):
    """This namespace shows only those that these tests started."""
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if title in " ".join(process.info["cmdline"] or "")]


def test_a_missing_cluster_is_a_mistake_of_the_users(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", f"127.0.0.1:{free_port()}")
    with pytest.raises(UserError, match=r"No Ray cluster answers at 127\.0\.0\.1"):
        on_cluster(tmp_path)


def test_too_small_a_cluster_is_refused(cluster, tmp_path):
    with pytest.raises(UserError, match="2 cores, too few for 4 workers"):
        on_cluster(tmp_path, settings=SETTINGS.model_copy(update={"workers": 4}))


def test_two_workers_match_one(alone, together):
    assert count_batches(TRAIN, SETTINGS) % 4 == 1  # so one worker idles in an epoch's last update
    moved = alone.weights["embedding"] - ARCHITECTURE.initial_weights(1)["embedding"]
    assert np.abs(moved).max() > 0.01
    assert_same_but_for_rounding(together, alone)


def test_a_killed_worker_changes_no_bit(together, tmp_path, caplog):
    epochs = []

    def kill_one(epoch):
        epochs.append(epoch.epoch)
        if epoch.epoch == 2:
            _, second = processes("ray::Replica")
            second.kill()

    with caplog.at_level(logging.INFO, "textmill"):
        fitted = on_cluster(tmp_path, kill_one)
    assert epochs == [1, 2, 3, 4]
    assert "Resuming after update 8 of 16" in caplog.text
    assert caplog.text.count("Training on 2 of 2 workers") == 2
    assert fitted.history == together.history
    np.testing.assert_equal(fitted.weights, together.weights)


def test_replicas_that_have_parted_are_rejoined_at_a_checkpoint(cluster):
    import ray

    from textmill.training.cluster.team import started_team

    with joined_cluster(), started_team(BUILD, SETTINGS, 2, machines()) as team:
        state = team.state()
        ray.get(team.replicas[1].restore.remote({name: a + 1 for name, a in state.items()}))
        np.testing.assert_equal(team.state(), state)
        np.testing.assert_equal(ray.get(team.replicas[1].state.remote()), state)


@pytest.fixture(scope="module")
def project(cluster, tmp_path_factory):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    project = Workspace(tmp_path_factory.mktemp("user") / "project", env)
    changes = {
        "train.units": 16,
        "train.layers": 1,
        "train.epochs": 2,
        "train.accumulate": 2,
        "train.workers": 2,
    }
    return project.init(synthetic_pairs(300), model="lstm", changes=changes)


def test_the_train_stage_uses_the_cluster(project):
    assert "Training on 2 of 2 workers" in project.run("dvc", "repro", "train@main").stderr
    first, second = read_history(project.artifacts().history)
    assert second.val_loss < first.val_loss


def test_trials_do_not_take_the_machines_that_their_workers_need(project):
    plan = Plan(Project(project.root), None, ["decode.beam=1,2"], None)
    with pytest.raises(UserError, match=r"train\.workers=1"), on_ray(plan, None):
        pass


def test_trials_run_on_both_nodes(project, tmp_path):
    # No text is as short as 5 characters.
    space = ["--set", "data.max_characters=1000000,5", "--set", "train.workers=1"]
    sweep = project.start(
        sys.executable, "-m", "textmill", "sweep", "--ray", *space, log=tmp_path / "log"
    )
    nodes = set()
    while sweep.poll() is None:
        for trial in processes("textmill.orchestration.sweep.trial"):
            with suppress(psutil.NoSuchProcess):
                nodes |= {parent.pid for parent in trial.parents() if parent.name() == "raylet"}
        time.sleep(0.5)
    assert sweep.returncode == 0, (tmp_path / "log").read_text()
    assert len(nodes) == 2
    scored, failed = project.json("sweep")
    assert scored["status"] == "scored"
    assert "rejected" in failed["error"]


def test_training_goes_on_with_the_node_that_is_left(cluster, alone, tmp_path, caplog):
    def lose_a_node(epoch):
        if epoch.epoch == 2:
            cluster.remove_node(*cluster.worker_nodes, allow_graceful=False)
            # Its worker lives on for a moment, which is enough to finish so short a training.
            wait_until(lambda: len(processes("ray::Replica")) < 2)

    with caplog.at_level(logging.INFO, "textmill"):
        fitted = on_cluster(tmp_path, lose_a_node)
    assert "Resuming after update 8 of 16" in caplog.text
    assert "Training on 1 of 2 workers" in caplog.text
    assert_same_but_for_rounding(fitted, alone)
