"""A user's mistakes exit 2 with a message that says what to do, and lose nothing."""

import os
import shutil

import pytest
from support.command import textmill
from support.projects import Workspace, news, write_pairs

from textmill.files import digest
from textmill.project.layout import Project


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    root = tmp_path_factory.mktemp("mistakes") / "project"
    return Workspace.at(root).init(news(120), "summarize", "lead")


@pytest.fixture
def project(original, tmp_path):
    return Workspace.at(shutil.copytree(original.root, tmp_path / "project"))


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (None, [], "does not exist"),
        ("", [], "empty"),
        ("source\ttarget\n", [], "no rows"),
        ("source\ttarget\na b\tc d\n", ["--source", "sorce", "--target", "target"], "'source'"),
        ("source\ttarget\na b\tc d\n", ["--set", "train.epoch=3"], "'train.epochs'"),
        ("source\ttarget\na b\tc d\n", ["--set", "train.epochs=many"], "train.epochs cannot be"),
        ("source\ttarget\na b\tc d\n", ["--model", "transfomer"], "'transformer'"),
    ],
)
def test_init_refuses_and_makes_nothing(tmp_path, content, options, expected):
    if content is not None:
        (tmp_path / "a.tsv").write_text(content)
    arguments = ["init", "new", "--task", "translate", "--data", "a.tsv", *options]
    assert expected in textmill(*arguments, cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "new").exists()


def test_init_adds_to_a_folder_in_use_or_refuses(tmp_path):
    (tmp_path / ".gitignore").write_text("secret")
    write_pairs(tmp_path / "a.tsv", news(20))
    arguments = ["init", ".", "--task", "summarize", "--data", "a.tsv"]
    textmill(*arguments, cwd=tmp_path)
    assert (tmp_path / ".gitignore").read_text().startswith("secret\n")
    assert "a.tsv" not in Workspace.at(tmp_path).run("git", "ls-files").stdout
    before = digest(tmp_path)
    assert "already has params.yaml" in textmill(*arguments, cwd=tmp_path, status=2).stderr
    assert digest(tmp_path) == before


def test_commands_outside_a_project_say_so(tmp_path):
    assert "textmill init" in textmill("retrain", cwd=tmp_path, status=2).stderr
    assert "not a model folder" in textmill("predict", "main", cwd=tmp_path, status=2).stderr


def test_a_wrong_parameter_is_refused_before_any_work(project):
    before = digest(project.root / "params.yaml")
    assert (
        "'decode.words'" in project.textmill("retrain", "--set", "decode.word=3", status=2).stderr
    )
    assert "'main'" in project.textmill("retrain", "mian", status=2).stderr
    assert digest(project.root / "params.yaml") == before
    assert not (project.root / "artifacts").exists()


def test_retrain_names_each_pipelines_mistake_and_runs_the_others(project):
    pairs = write_pairs(project.root.parent / "pairs.tsv", news(120))
    for name in ("gone", "empty", "renamed", "untested"):
        columns = ["--source", "source", "--target", "target"]
        project.textmill(
            "add", name, "--task", "summarize", "--model", "lead", "--data", pairs, *columns
        )
    data = project.root / "data"
    shutil.rmtree(data / "gone")
    (data / "empty" / "pairs.tsv").write_text("")
    write_pairs(data / "renamed" / "pairs.tsv", news(120), header=("text", "target"))
    write_pairs(data / "untested" / "test" / "test.tsv", [])

    result = project.textmill("retrain", status=2)
    messages = result.stderr.rpartition("textmill: ")[2]
    assert f"gone: {data / 'gone'} is missing" in messages
    assert "empty: pairs.tsv is empty" in messages
    assert "renamed: pairs.tsv" in messages
    assert "'source'" in messages
    assert "untested: " in messages
    assert "Trying again" not in result.stderr
    assert "main-1" in result.stdout


def test_a_second_command_is_refused_while_one_is_at_work(project):
    with Project(project.root).locked():
        assert "at work" in project.textmill("retrain", status=2).stderr


def test_dvc_repro_refuses_another_version_than_the_pinned_one(project):
    (project.root / "textmill.version").write_text("0.0.1\n")
    assert "pins 0.0.1" in project.run("dvc", "repro", status=255).stderr


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--cron", "nightly"], "0 2 * * *"),
        (["--every", "5"], "30m"),
        (["--cron", "0 2 * * *", "--timezone", "europe/berln"], "Europe/Berlin"),
        (["--every", "1d", "--webhook", "hooks.example/secret"], "https://"),
    ],
)
def test_a_wrong_timetable_is_refused(project, options, expected):
    assert expected in project.textmill("schedule", *options, status=2).stderr


def test_a_server_that_is_away_is_named_without_its_password(project):
    from textmill.processes import free_port

    uri = f"http://someone:hunter2@127.0.0.1:{free_port()}"
    env = {**os.environ, "MLFLOW_TRACKING_URI": uri, "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
    message = textmill("runs", cwd=project.root, env=env, status=1).stderr
    assert "MLflow at http://***@127.0.0.1" in message
    assert "hunter2" not in message
