"""Sweeps and DVC's experiments, as a user runs them. Each project's tests run in order."""

import json
import signal
from pathlib import Path

import pytest
from support.projects import TINY_TRANSFORMER, Workspace, news, wait_until

from textmill.data.splits import Splits
from textmill.files import digest
from textmill.project.starter import synthetic_pairs

pytestmark = pytest.mark.ci


def users_files(project):
    names = ("params.yaml", "dvc.lock", "data.dvc", "data", "resources", "artifacts")
    return digest(*(project.root / name for name in names))


def artifact(project, trial, name):
    return Path(project.mlflow.download_artifacts(trial["run_id"], name)).read_text()


class TestAGrid:
    # No text is as short as 5 characters, so those trials fail.
    SWEEP = ("sweep", "--set", "model=lead,ranker", "--set", "data.max_characters=1000000,5")

    @pytest.fixture(scope="class")
    @classmethod
    def project(cls, tmp_path_factory):
        root = tmp_path_factory.mktemp("grid") / "Übung, $(a b) @1"
        project = Workspace.at(root).init(news(200), "summarize", "lead", {"decode.sentences": 1})
        project.textmill("retrain")
        project.textmill("promote")
        project.before = users_files(project)
        return project

    @pytest.fixture(scope="class")
    @classmethod
    def trials(cls, project):
        return project.json(*cls.SWEEP, "--jobs", 2)

    def test_the_best_comes_first_and_a_failing_trial_ends_nothing(self, trials):
        assert [(t["values"]["model"], t["status"]) for t in trials] == [
            *[("ranker", "scored"), ("lead", "scored")],
            *[("lead", "failed"), ("ranker", "failed")],
        ]
        assert "rejected" in trials[-1]["error"]

    def test_trials_score_the_validation_rows(self, project, trials):
        lines = artifact(project, trials[0], "outputs.jsonl").splitlines()
        valid = Splits(project.artifacts().splits).examples("valid")
        assert [json.loads(line)["source"] for line in lines] == [row.source for row in valid]

    def test_trials_are_the_children_of_one_run(self, project, trials):
        _, parent, *children = project.runs()
        assert (parent.info.run_name, parent.info.status) == ("main.sweep-1", "FINISHED")
        assert parent.data.params["model"] == "lead,ranker"
        assert parent.data.metrics["best_rougeLsum"] == trials[0]["score"]
        assert {run.data.tags["mlflow.parentRunId"] for run in children} == {parent.info.run_id}
        statuses = {run.info.run_id: run.info.status for run in children}
        assert [statuses.pop(t["run_id"]) for t in trials] == ["FINISHED"] * 2 + ["FAILED"] * 2
        assert not statuses

    def test_the_project_and_its_champion_are_untouched(self, project, trials):
        from textmill.project.layout import Project
        from textmill.tracking.resolve import find_run
        from textmill.tracking.store import open_store

        assert users_files(project) == project.before
        assert [path for path in project.root.glob(".textmill/sweeps/*") if path.is_dir()] == []
        with open_store(Project(project.root)) as store:
            for reference in ("main", "main@latest"):
                assert find_run(store, reference).info.run_name == "main-1"
        refusal = project.textmill("promote", "--run", trials[0]["run"], status=2).stderr
        assert "not a run of the pipeline" in refusal
        assert project.outside_contacts() == ""

    def test_one_command_applies_the_best_and_its_training_is_reused(self, project, trials):
        assert "model=ranker" in project.textmill("sweep", "--apply").stdout
        assert project.repro() == ["decode@main", "evaluate@main"]
        latest = project.runs()[-1]
        assert latest.info.run_name == "main-2"
        assert (latest.data.params["model"], latest.data.params["score_on"]) == ("ranker", "test")

    def test_dvc_experiments_are_recorded_in_the_projects_store(self, project):
        # DVC makes no copy of a project whose path is not ASCII.
        project.root = project.root.rename(project.root.with_name("plain name"))
        project.run("git", "add", "--all")
        project.run("git", "-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "Ranker")
        project.env |= {
            f"GIT_{who}_{what}": "a"
            for who in ("AUTHOR", "COMMITTER")
            for what in ("NAME", "EMAIL")
        }
        before = project.artifacts().metrics.read_text()
        key = "pipelines.main.decode.sentences"

        project.run("dvc", "exp", "run", "--temp", "-S", f"{key}=2")
        assert project.artifacts().metrics.read_text() == before
        project.run("dvc", "exp", "run", "-S", f"{key}=3")
        aside, here = project.runs()[-2:]
        assert [run.data.params["decode.sentences"] for run in (aside, here)] == ["2", "3"]
        assert project.mlflow.list_artifacts(aside.info.run_id, "model")

        changes = json.loads(project.run("dvc", "metrics", "diff", "--json").stdout)
        change = changes["artifacts/main/metrics.json"]["rougeLsum"]
        assert change["old"] == json.loads(before)["rougeLsum"]
        assert change["new"] == here.data.metrics["rougeLsum"]


class TestASearchThatIsKilled:
    SWEEP = ("sweep", "--set", "decode.length_penalty=0..2", "--trials", "2")

    @pytest.fixture(scope="class")
    @classmethod
    def project(cls, tmp_path_factory):
        root = tmp_path_factory.mktemp("search") / "project"
        changes = {**TINY_TRANSFORMER, "train.epochs": 12}
        return Workspace.at(root).init(synthetic_pairs(400), changes=changes)

    def test_ctrl_c_ends_it_at_once(self, project, tmp_path):
        sweep = project.start("textmill", *self.SWEEP, log=tmp_path / "log")
        try:
            wait_until(lambda: list(project.root.glob(".textmill/sweeps/*/1/artifacts")), 900)
            sweep.send_signal(signal.SIGINT)
            assert sweep.wait(timeout=60) == 130
        finally:
            sweep.kill()
        assert "Traceback" not in (tmp_path / "log").read_text()
        assert [run.info.status for run in project.runs()] == ["KILLED"] * 2
        wait_until(lambda: not project.processes())

    def test_no_process_outlives_it(self, project, tmp_path):
        sweep = project.start("textmill", *self.SWEEP, log=tmp_path / "log")
        checkpoint = ".textmill/sweeps/*/1/.textmill/checkpoints/main/*/latest.safetensors"
        try:
            wait_until(lambda: sweep.poll() is not None or list(project.root.glob(checkpoint)), 900)
        finally:
            sweep.kill()
        assert sweep.wait() == -signal.SIGKILL, (tmp_path / "log").read_text()
        wait_until(lambda: not project.processes())

    def test_it_goes_on_from_the_checkpoint_and_trains_once(self, project):
        trials = project.json(*self.SWEEP, "--jobs", 2)
        logs = "".join(artifact(project, trial, "trial.log") for trial in trials)
        assert logs.count("Resuming after update") == logs.count("The best val_loss") == 1
        assert len({trial["values"]["decode.length_penalty"] for trial in trials}) == 2
        assert [run.info.status for run in project.runs()] == ["FINISHED"] * 3
        for trial in trials:
            curve = project.mlflow.get_metric_history(trial["run_id"], "val_loss")
            assert sorted(point.step for point in curve) == list(range(1, 13))

    def test_asking_for_more_trials_runs_only_those(self, project):
        result = project.textmill(*self.SWEEP[:-1], 3, "--apply")
        assert [line[:7] for line in result.stderr.splitlines() if " of 3: " in line] == ["Trial 3"]
        assert len(project.runs()) == 4

    def test_dvc_plots_the_loss_curve(self, project):
        assert project.repro() == ["decode@main", "evaluate@main"]
        project.run("dvc", "plots", "show")
        assert "val_loss" in (project.root / "dvc_plots" / "index.html").read_text()
