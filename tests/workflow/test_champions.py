"""The gate, the registry and upkeep, on extractive models. The tests run in order."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.projects import Workspace, news, write_pairs

from textmill.files import digest

TEXT = news(1, start=902)[0]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("champions") / "project"
    changes = {"decode.sentences": 1, "gate.margin": 100}
    return Workspace.at(root).init(news(300), "summarize", "lead", changes)


def summary(project, model="main"):
    return project.textmill("predict", model, input=TEXT[0]).stdout.strip()


def test_a_better_model_replaces_the_champion(project):
    assert project.json("retrain")[0]["verdict"] == "promoted"
    assert summary(project) != TEXT[1]
    (outcome,) = project.json("retrain", "--set", "model=ranker", "--set", "gate.margin=null")
    assert outcome["verdict"] == "promoted"
    assert outcome["score"] > outcome["champion"] + 20
    assert summary(project) == TEXT[1]


def test_a_rolled_back_model_stays_out_until_it_is_asked_for(project):
    project.textmill("rollback", "--reason", "a complaint")
    assert summary(project) != TEXT[1]
    assert "no earlier champion" in project.textmill("rollback", status=2).stderr
    # New test rows make a new run of the same weights.
    (outcome,) = project.json("retrain", "--set", "evaluate.stem=false")
    assert (outcome["run"], outcome["verdict"]) == ("main-3", "refused")
    assert "rolled back" in outcome["sentence"]
    project.textmill("promote", "--run", "main-2")
    assert summary(project) == TEXT[1]
    assert [(row["action"], row["run"]) for row in project.json("history")] == [
        ("promoted by the gate", "main-1"),
        ("promoted by the gate", "main-2"),
        ("rolled back to", "main-1"),
        ("promoted by hand", "main-2"),
    ]


def test_a_broken_export_stops_before_training_until_it_is_accepted(project):
    weights = project.weights()
    write_pairs(project.root / "data" / "main" / "pairs.tsv", news(60, start=400))
    result = project.textmill("retrain", status=2)
    assert "--accept-data" in result.stderr
    assert "Trying again" not in result.stderr
    assert project.weights() == weights
    assert project.json("retrain", "--accept-data")[0]["run"] == "main-4"
    assert project.weights() != weights


def test_gc_frees_old_data_and_leaves_every_champion_whole(project):
    write_pairs(project.root / "data" / "main" / "pairs.tsv", news(300, start=500))
    project.repro()
    cache = project.root / ".dvc" / "cache"
    before = digest(cache)
    assert project.json("gc", "--keep", "0", "--dry-run")[-1]["files"] > 0
    assert digest(cache) == before
    project.json("gc", "--keep", "0")
    scratch = project.root.parent
    assert (
        "not in DVC's cache"
        in project.textmill("restore", "main-4", scratch / "a", status=2).stderr
    )
    project.textmill("restore", "main@1", scratch / "b")
    expected = write_pairs(scratch / "expected.tsv", news(300)).read_bytes()
    assert (scratch / "b" / "data" / "main" / "pairs.tsv").read_bytes() == expected
    assert project.repro() == []


def test_a_copy_keeps_its_champion_and_never_writes_into_the_original(project):
    copy = replace(project, root=project.root.with_name("copy"))
    shutil.copytree(project.root, copy.root)
    before = digest(project.root)
    assert summary(copy) == TEXT[1]
    copy.json("retrain", "--set", "decode.sentences=2")
    assert digest(project.root) == before
    assert all(run.info.artifact_uri.startswith(copy.root.as_uri()) for run in copy.runs())


def test_a_moved_project_keeps_its_champion_and_records(project):
    runs = project.json("runs")
    moved = replace(project, root=Path(shutil.move(project.root, project.root.with_name("moved"))))
    assert summary(moved) == TEXT[1]
    assert moved.json("runs") == runs
    assert not project.root.exists()
    assert project.outside_contacts() == ""
