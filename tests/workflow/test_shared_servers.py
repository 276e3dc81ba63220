"""A team's set-up: MLflow on PostgreSQL, a Prefect server, and a DVC remote on S3."""

from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest
from support import servers
from support.projects import Workspace, news, write_pairs

pytestmark = pytest.mark.ci

TEXT, SUMMARY = news(1, start=902)[0]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        database = stack.enter_context(servers.postgresql())
        settings = {
            "MLFLOW_TRACKING_URI": stack.enter_context(
                servers.mlflow_server(folder / "mlflow", database)
            ),
            "PREFECT_API_URL": stack.enter_context(servers.prefect_server(folder / "prefect")),
            "PREFECT_HOME": str(folder / "prefect-client"),
            **stack.enter_context(servers.s3_server(folder / "s3", "textmill")),
        }
        yield Workspace.at(folder / "news", **settings).init(news(300), "summarize", "ranker")


@pytest.fixture(scope="module")
def second(first):
    return replace(first, root=first.root.with_name("clone"))


def commit(project):
    project.run(
        "git", "-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-qam", "data"
    )


def test_a_run_is_recorded_on_the_servers_and_pushed(first):
    first.run("dvc", "remote", "add", "--default", "storage", "s3://textmill/news")
    commit(first)
    assert first.json("retrain")[0]["verdict"] == "promoted"
    assert not (first.root / "mlflow.db").exists()
    assert "in sync" in first.run("dvc", "status", "--cloud").stdout
    api = first.env["PREFECT_API_URL"]
    (run,) = first.runs()
    flow_run = httpx.get(f"{api}/flow_runs/{run.data.tags['prefect.flow_run']}").json()
    assert flow_run["state_type"] == "COMPLETED"
    (link,) = httpx.post(f"{api}/artifacts/filter").json()
    assert f"{run.info.run_id}/artifacts/report.html" in link["data"]


def test_a_second_clone_pulls_trains_nothing_and_predicts(first, second):
    first.run("git", "clone", "-q", ".", second.root)
    result = second.textmill("retrain")
    assert "unchanged" in result.stdout
    assert "Read 300 rows" not in result.stderr
    assert not (second.root / ".textmill" / "checkpoints").exists()
    assert second.weights() == first.weights()
    assert len(second.runs()) == 1
    assert second.textmill("predict", "main", input=TEXT).stdout.strip() == SUMMARY


def test_pulled_data_joins_a_file_that_was_dropped_here(first, second):
    write_pairs(first.root / "data" / "main" / "theirs.tsv", news(20, start=300))
    first.run("dvc", "add", "data")
    first.run("dvc", "push")
    commit(first)
    write_pairs(second.root / "data" / "main" / "ours.tsv", news(20, start=320))
    second.run("git", "pull", "-q")
    assert "Read 340 rows" in second.textmill("retrain").stderr


def test_a_run_from_another_clone_is_restored_from_the_remote(first):
    first.textmill("restore", "main-2", first.root.with_name("restored"))
    assert (first.root.with_name("restored") / "data" / "main" / "ours.tsv").exists()


def test_two_projects_of_one_name_keep_their_own_champions(first):
    (first.root.parent / "other").mkdir()
    other = replace(first, root=first.root.parent / "other" / "news")
    other.init(news(100), "summarize", "lead")
    assert "no model yet" in other.textmill("predict", "main", status=2).stderr
    other.repro()
    other.textmill("promote")
    assert other.textmill("predict", "main", input=TEXT).stdout.strip() != SUMMARY
    assert first.textmill("predict", "main", input=TEXT).stdout.strip() == SUMMARY
    assert first.outside_contacts() == ""
