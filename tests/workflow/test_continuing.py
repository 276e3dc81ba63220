"""`train.start_from: champion`. The tests run in order."""

from dataclasses import replace

import numpy as np
import pytest
from support.projects import TINY_TRANSFORMER, Workspace, write_pairs

from textmill.data.clean import source_key
from textmill.files import digest
from textmill.project.starter import synthetic_pairs
from textmill.training.history import read_history

pytestmark = pytest.mark.ci

PAIRS = synthetic_pairs(1500)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    changes = {**TINY_TRANSFORMER, "train.start_from": "champion", "gate.margin": 100}
    rows = PAIRS[:500]  # so few that the champion has plenty left to learn
    return Workspace.at(tmp_path_factory.mktemp("on") / "project").init(rows, changes=changes)


def seen(project, run):
    return set(np.load(project.mlflow.download_artifacts(run.info.run_id, "data/seen.npy")))


def test_new_data_is_learned_from_the_champions_weights_and_tokenizer(project):
    assert project.json("retrain")[0]["verdict"] == "promoted"
    afresh, tokenizer = (
        read_history(project.artifacts().history),
        digest(project.artifacts().tokenizer),
    )

    write_pairs(project.root / "data" / "main" / "pairs.tsv", PAIRS[100:])
    assert project.json("retrain")[0]["verdict"] == "promoted"
    continued = read_history(project.artifacts().history)
    assert [epoch.epoch for epoch in continued] == [0, 1]
    assert continued[1].val_loss < continued[0].val_loss < afresh[1].val_loss
    assert digest(project.artifacts().tokenizer) == tokenizer

    first, second = project.runs()
    assert second.data.params["starting_run"] == first.info.run_id
    removed = {source_key(source) for source, _ in PAIRS[:100]} & seen(project, first)
    assert removed and removed <= seen(project, second)


def test_a_promotion_alone_trains_nothing(project):
    assert project.json("retrain")[0]["verdict"] == "unchanged"
    assert project.repro() == []


def test_a_continued_run_is_restored_to_the_same_weights(project):
    restored = replace(project, root=project.root.with_name("restored"))
    project.textmill("restore", "main-2", restored.root)
    restored.repro()
    assert restored.weights() == project.weights()


def test_another_shape_starts_afresh_and_says_why(project):
    result = project.textmill("retrain", "--set", "train.heads=4", "--set", "train.epochs=1")
    assert "its train.heads is 2" in result.stderr
    assert project.runs()[-1].data.params["starting_run"] == "None"
    assert [epoch.epoch for epoch in read_history(project.artifacts().history)] == [1]
