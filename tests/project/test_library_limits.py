"""Where Prefect and MLflow have a limit or a default that textmill must allow for."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from textmill.errors import UserError, without_credentials
from textmill.orchestration.server import _empty_database
from textmill.orchestration.sweep.plan import MOST_TRIALS, Plan
from textmill.orchestration.timetable import Timetable
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.project.pipeline import Pipeline
from textmill.project.scaffold import DVC_YAML


def test_the_largest_grid_fits_in_the_parameters_of_a_flow(tmp_path):
    from fastapi.encoders import jsonable_encoder
    from prefect.settings import get_current_settings

    (tmp_path / "data" / "main").mkdir(parents=True)
    shutil.copyfile(DVC_YAML, tmp_path / "dvc.yaml")
    parameters = Parameters.new(Project(tmp_path), "large")
    values = {"task": "translate", "model": "transformer", "data": {"folder": "main"}}
    parameters.put(Pipeline.parse("main", values))
    parameters.save()
    counts = {"train.epochs": MOST_TRIALS // 10, "decode.beam": 10}
    grid = [f"{key}={','.join(map(str, range(1, n + 1)))}" for key, n in counts.items()]

    plan = Plan(Project(tmp_path), None, grid, None)

    assert len(plan.drafts) == MOST_TRIALS
    limit = get_current_settings().server.api.max_parameter_size
    assert len(json.dumps(jsonable_encoder(plan))) < limit


def test_the_users_prefect_database_is_left_alone(tmp_path, monkeypatch):
    theirs = tmp_path / "theirs.db"
    monkeypatch.setenv("PREFECT_API_DATABASE_CONNECTION_URL", f"sqlite+aiosqlite:///{theirs}")
    monkeypatch.setenv("TEXTMILL_CACHE", str(tmp_path / "é 100%41?"))

    with closing(sqlite3.connect(_empty_database())) as database:
        assert database.execute("SELECT count(*) FROM flow_run").fetchone() == (0,)
    assert [path.name for path in tmp_path.iterdir()] == ["é 100%41?"]


@pytest.mark.parametrize("cron", ["0 2 LW * *", "0 2 * * 5L"])
def test_a_cron_expression_that_prefect_refuses_is_a_mistake(cron):
    with pytest.raises(UserError, match="Prefect takes neither"):
        Timetable.parse(cron, None, "UTC")


def test_the_last_day_of_july_is_a_cron_expression():
    assert Timetable.parse("0 2 L jul *", None, "UTC").cron == "0 2 L jul *"


def test_a_model_takes_no_files_from_the_current_folder(tmp_path, monkeypatch):
    from textmill.tracking.pyfunc import write_mlflow_files

    monkeypatch.chdir(tmp_path)
    for name in ("pyproject.toml", "uv.lock"):
        (tmp_path / name).write_text("# private\n")

    write_mlflow_files(tmp_path / "model")

    names = {path.name for path in (tmp_path / "model").iterdir()}
    assert "MLmodel" in names
    assert not names & {"pyproject.toml", "uv.lock"}


def test_a_password_in_the_query_of_an_address_is_hidden():
    text = "MLflow at postgresql://db/runs?password=s3cret&sslmode=require failed"
    assert without_credentials(text) == text.replace("s3cret", "***")
