"""One project's life with a small Transformer. The tests run in order, each on the last's state."""

import json
import sys

import pandas as pd
import pytest
from support.projects import TINY_TRANSFORMER, Workspace, write_pairs

from textmill.project.layout import STAGES
from textmill.project.starter import synthetic_pairs
from textmill.training.history import read_history

PAIRS = synthetic_pairs(1400)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("life") / "Übung $(a b) @1%20?"
    return Workspace.at(root).init(PAIRS[:1200], changes=TINY_TRANSFORMER)


def test_predict_says_that_nothing_is_trained_yet(project):
    assert "textmill retrain main" in project.textmill("predict", "main", status=2).stderr


def test_dvc_repro_trains_a_model_that_beats_the_baselines(project):
    assert project.repro() == [f"{stage}@main" for stage in STAGES]
    metrics = json.loads(project.artifacts().metrics.read_text())
    assert metrics["chrf"] > 10 + metrics["baselines"]["nearest_neighbour"]["chrf"]
    assert "version:" in metrics["signatures"]["bleu"]


def test_a_second_repro_runs_nothing(project):
    assert project.repro() == []
    assert json.loads(project.run("dvc", "status", "--json").stdout) == {}


def test_the_record_is_whole(project):
    (run,) = project.runs()
    client, artifacts = project.mlflow, project.artifacts()
    assert run.info.status == "FINISHED"
    assert run.data.params["train.epochs"] == "8"
    assert run.data.params["decode.beam"] == "4"
    assert run.data.metrics["bleu"] == json.loads(artifacts.metrics.read_text())["bleu"]
    assert run.data.tags["dvc.data"] in (project.root / "data.dvc").read_text()
    head = project.run("git", "rev-parse", "HEAD").stdout.strip()
    assert run.data.tags["mlflow.source.git.commit"] == head

    history = read_history(artifacts.history)
    curve = client.get_metric_history(run.info.run_id, "val_loss")
    assert sorted((m.step, m.value) for m in curve) == [(e.epoch, e.val_loss) for e in history]
    best = min(history, key=lambda epoch: epoch.val_loss)
    checkpoints = sorted(f.path for f in client.list_artifacts(run.info.run_id, "checkpoints"))
    assert len(checkpoints) == 3
    assert checkpoints[-1].endswith(f"{best.epoch:04d}-val_loss-{best.val_loss:.4f}.safetensors")

    samples = client.load_table(run.info.experiment_id, "predictions.json")
    assert list(samples.columns) == ["source", "reference", "output"]
    assert set(zip(samples.source, samples.reference, strict=True)) <= set(PAIRS)


def test_without_a_champion_predict_points_to_the_latest(project):
    message = project.textmill("predict", "main", status=2).stderr
    assert "main@latest" in message
    assert "textmill promote main" in message
    assert project.textmill("predict", "main@latest", input=PAIRS[0][0]).stdout.strip()


def test_retrain_takes_up_the_same_run_and_promotes_it(project):
    result = project.textmill("retrain")
    assert "main: train" not in result.stderr
    assert "nearest_neighbour" in result.stdout
    assert "95% interval" in result.stdout
    (run,) = project.runs()
    assert run.data.tags["prefect.flow_run"]
    assert run.data.tags["textmill.verdict"].startswith("Promoted")
    champion = project.mlflow.get_model_version_by_alias(f"{project.name}.main", "champion")
    assert champion.run_id == run.info.run_id
    assert "Promoted" in project.artifacts().report.read_text()


def test_predict_keeps_lines_aligned(project):
    first, second = PAIRS[0][0], PAIRS[1][0]
    text = f"{first}\n\n-\n{first} {second}\r\n🙂\n{second}"
    lines = project.textmill("predict", "main", input=text).stdout.split("\n")
    assert lines[1:] == ["", "-", f"{lines[0]} {lines[5]}", "🙂", lines[5], ""]
    assert lines[0].endswith(".")


def test_predict_imports_neither_tensorflow_nor_mlflow(project):
    code = (
        "import sys, textmill; print(textmill.load('main').predict(['Muguni ke.']));"
        "assert not {'tensorflow', 'keras', 'mlflow', 'pandas'} & set(sys.modules)"
    )
    assert project.run(sys.executable, "-c", code).stdout.startswith("['")


def test_a_new_beam_reruns_only_decode_and_evaluate(project):
    result = project.textmill("retrain", "--set", "decode.beam=1")
    ran = [stage for stage in STAGES if f"main: {stage}\n" in result.stderr]
    assert ran == ["decode", "evaluate"]
    first, second = project.runs()
    assert second.data.params["decode.beam"] == "1"
    assert second.data.metrics["val_loss"] == first.data.metrics["val_loss"]
    assert json.loads((project.artifacts().model / "decoding.json").read_text())["beam"] == 1


def test_a_restored_run_gives_the_same_weights(project):
    """Even after its data has left the workspace, with nothing committed."""
    original = project.root / "data" / "main" / "pairs.tsv"
    kept = original.read_bytes()
    original.write_text("gone")
    restored = Workspace.at(project.root.parent / "restored")
    project.textmill("restore", "main-1", restored.root)
    original.write_bytes(kept)
    restored.repro()
    assert restored.weights() == project.weights()
    assert restored.runs()[0].data.params == project.runs()[0].data.params


def test_a_new_file_reruns_its_own_pipeline_and_moves_no_row(project):
    other = write_pairs(project.root.parent / "other.tsv", PAIRS[:300])
    project.textmill("add", "other", "--task", "summarize", "--data", other, "--model", "lead")
    assert project.repro() == [f"{stage}@other" for stage in STAGES]

    splits = project.artifacts().splits
    trained_on = set(pd.read_parquet(splits / "train.parquet").source)
    write_pairs(project.root / "data" / "main" / "more.tsv", PAIRS[1200:])
    assert project.repro() == [f"{stage}@main" for stage in STAGES]
    assert trained_on < set(pd.read_parquet(splits / "train.parquet").source)
    assert trained_on.isdisjoint(pd.read_parquet(splits / "test.parquet").source)


def test_nothing_left_the_machine_and_no_process_is_left(project):
    assert project.outside_contacts() == ""
    assert project.processes() == []
