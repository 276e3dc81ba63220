"""Pulling from and pushing to DVC's default remote, where the project has one."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textmill.errors import UserError, without_credentials
from textmill.files import read_json, write_json
from textmill.project.data_cache import Hashes, cached_file, copy_files, file_hashes, has_remote
from textmill.project.layout import Project
from textmill.project.versions import data_hash, repository

log = logging.getLogger(__name__)


def pull_data(project: Project) -> None:
    """Bring in what `data.dvc` gained from others, and keep what was changed here.

    `dvc pull` would instead stop at, or with force delete, a file just dropped into `data/`.
    """
    with repository(project) as repo, _reaching(repo):
        if not has_remote(repo) or not (project.root / "data.dvc").exists():
            return
        pointed_at = data_hash(project)
        if not project.data.exists():
            before: Hashes = {}
        elif project.last_data.exists() and read_json(project.last_data)["md5"] != pointed_at:
            before = read_json(project.last_data)["files"]
        else:
            return
        theirs = _listing(repo, pointed_at)
        ours = file_hashes(project, project.data)
        incoming = [
            name
            for name in sorted(before.keys() | theirs.keys())
            if theirs.get(name) not in (before.get(name), ours.get(name))
        ]
        if clashes := [name for name in incoming if ours.get(name) != before.get(name)]:
            raise UserError(
                f"data/{clashes[0]} was changed both here and in data.dvc. Keep yours with "
                "`dvc add data`, or move yours away and run `dvc pull`."
            )
        copy_files(repo, {name: theirs[name] for name in incoming if name in theirs}, project.data)
        for name in incoming:
            if name not in theirs:
                log.warning("Removing data/%s (%s), which data.dvc has dropped.", name, ours[name])
                (project.data / name).unlink()


def remember_data(project: Project) -> None:
    """Note the version in `data/`, by which `pull_data` tells our changes from others'."""
    md5 = data_hash(project)
    if not project.last_data.exists() or read_json(project.last_data)["md5"] != md5:
        with repository(project) as repo:
            write_json(project.last_data, {"md5": md5, "files": _listing(repo, md5)})


def push(project: Project) -> None:
    with repository(project) as repo, _reaching(repo):
        if has_remote(repo):
            repo.push(run_cache=True)


def _listing(repo: Any, md5: str) -> Hashes:
    return {entry["relpath"]: entry["md5"] for entry in read_json(cached_file(repo, md5, "data"))}


@contextmanager
def _reaching(repo: Any) -> Iterator[None]:
    """Each kind of remote raises its own library's errors."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        name = repo.config["core"].get("remote")
        raise OSError(without_credentials(f"The DVC remote {name} failed: {error}")) from None
