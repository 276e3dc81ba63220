"""The default MLflow store: SQLite and a folder of artifacts, inside the project."""

import os
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from textmill.environment import cache_folder
from textmill.files import written_aside
from textmill.project.layout import Project

_FOLDER = "mlartifacts"
# MLflow keeps these as absolute addresses.
_LOCATIONS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


def server_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def artifact_root(project: Project) -> str:
    return (project.home / _FOLDER).as_uri()


def local_uri(project: Project, experiment: str) -> str:
    """The address of the project's store, made if it is missing and mended if it has moved."""
    state = Project(project.home).state
    state.mkdir(exist_ok=True)
    with FileLock(state / "store.lock"):
        if not project.database.exists():
            with written_aside(project.database) as draft:
                shutil.copyfile(_empty_database(), draft)
        _follow_move(project, experiment)
    return sqlite_uri(project.database)


def sqlite_uri(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"


def _empty_database() -> Path:
    """Built once for each version of MLflow, whose migrations take seconds."""
    template = cache_folder() / "databases" / f"mlflow-{version('mlflow')}.db"
    if not template.exists():
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

        with written_aside(template) as draft:
            SqlAlchemyStore(sqlite_uri(draft), "mlflow-artifacts:/").engine.dispose()
    return template


def _follow_move(project: Project, experiment: str) -> None:
    """Otherwise a moved project would lose its champion, and a copy write into the original."""
    new = artifact_root(project)
    with closing(sqlite3.connect(project.database, timeout=60)) as database, database:
        query = "SELECT artifact_location FROM experiments WHERE name = ?"
        for (location,) in database.execute(query, [experiment]).fetchall():
            old = location.rpartition("/")[0]
            if old == new or not old.endswith(f"/{_FOLDER}"):
                continue
            for table, column in _LOCATIONS.items():
                database.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column}, 1, length(:old)) = :old",
                    {"old": f"{old}/", "new": f"{new}/"},
                )
