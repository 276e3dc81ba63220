import shutil
from pathlib import Path

from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.project.scaffold import DVC_YAML
from textmill.project.starter import write_starter
from textmill.project.versions import repository

CHECKOUT = Path(__file__).parents[2]


def test_the_starter_data_matches_data_dvc(tmp_path):
    shutil.copy(CHECKOUT / "data.dvc", tmp_path)
    (tmp_path / ".dvc").mkdir()
    (tmp_path / ".dvc" / "config").write_text("[core]\nno_scm = true\n")
    write_starter(tmp_path / "data")
    with repository(Project(tmp_path)) as repo:
        repo.add("data")
    assert (tmp_path / "data.dvc").read_text() == (CHECKOUT / "data.dvc").read_text()


def test_it_is_written_only_where_data_is_missing(tmp_path):
    write_starter(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_the_checkout_has_a_users_pipeline_but_depends_on_the_source():
    expected = DVC_YAML.read_text().replace("- textmill.version", "- src/textmill")
    assert (CHECKOUT / "dvc.yaml").read_text() == expected


def test_the_checkouts_parameters_are_complete():
    parameters = Parameters(Project(CHECKOUT))
    assert parameters.written("synthetic") == parameters.pipeline("synthetic").values()
