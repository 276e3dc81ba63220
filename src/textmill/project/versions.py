"""Calls to DVC, through its Python API: a process for each call would cost a second."""

from __future__ import annotations

import logging
import os
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

from textmill.errors import UserError, without_credentials
from textmill.files import disk_is_full, read_json
from textmill.processes import descendants, kill
from textmill.project.data_cache import has_remote
from textmill.project.layout import STAGES, Project, ProjectBusy
from textmill.project.yaml_files import read_yaml

# DVC turns every exit status into 255, so a stage leaves a user's mistake in this file.
MISTAKE_FILE = "TEXTMILL_MISTAKE_FILE"

log = logging.getLogger(__name__)


class StageFailed(OSError):
    """A stage died for a reason that is not the user's, so another try may succeed."""


@contextmanager
def repository(project: Project) -> Iterator[Any]:
    from dvc.exceptions import DvcException
    from dvc.lock import LockError
    from dvc.repo import Repo
    from dvc.stage.exceptions import StageCmdFailedError

    # DVC logs to standard output, which is for results.
    logging.getLogger("dvc").setLevel(logging.ERROR)
    try:
        # Targets are relative, since DVC would split a whole path at any @ or colon.
        with chdir(project.root), Repo(".") as repo:
            yield repo
    except (DvcException, OSError) as error:
        cause = error.__cause__ or error
        if isinstance(cause, LockError):
            raise ProjectBusy(
                f"DVC is at work in {project.root}. Try again when it ends."
            ) from None
        # The fault may have left half a file, which DVC would report as the user's mistake.
        was_damaged = mend_half_written(project)
        if isinstance(error, OSError):
            raise
        reason = f"{error}: {cause}" if cause is not error else error
        message = without_credentials(f"DVC: {reason}")
        may_pass = was_damaged or isinstance(cause, StageCmdFailedError | OSError)
        if may_pass or disk_is_full(project.root):
            raise StageFailed(message) from None
        raise UserError(message) from None


def version_data(project: Project) -> None:
    """Bring `data.dvc` and DVC's cache up to date with `data/`."""
    if not project.data.is_dir():
        raise UserError(f"{project.data} is missing. Fetch it with `dvc pull` or `dvc checkout`.")
    with repository(project) as repo:
        if not Path("data.dvc").exists() or repo.status(["data.dvc"]):
            # Not relinked: the user's files are read, and never written.
            repo.add("data", relink=False)


def stale_stages(project: Project, pipeline: str) -> list[str]:
    """The first stage that DVC would run, and all after it."""
    with repository(project) as repo:
        changed = repo.status([f"{stage}@{pipeline}" for stage in STAGES])
    names = {address.partition("@")[0] for address in changed}
    return [stage for place, stage in enumerate(STAGES) if names.intersection(STAGES[: place + 1])]


def reproduce(project: Project, stage: str, pipeline: str) -> None:
    """Run one stage as `dvc repro` does, with anything before it that has become stale."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as pool:
        mistake = Path(scratch) / "mistake"
        env = {
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
            "DVC_ROOT": str(project.home),
            MISTAKE_FILE: str(mistake),
        }

        def run() -> None:
            with repository(project) as repo:
                repo.reproduce(f"{stage}@{pipeline}", run_env=env, pull=has_remote(repo))

        others = descendants()
        # On the main thread DVC would ignore Ctrl-C for as long as the stage runs.
        running = pool.submit(run)
        try:
            running.result()
        except StageFailed:
            if mistake.exists():
                raise UserError(mistake.read_text(encoding="utf-8")) from None
            raise
        finally:
            while not running.done():
                kill([process for process in descendants() if process not in others])
                with suppress(TimeoutError):
                    running.exception(timeout=0.1)


def mend_half_written(project: Project) -> bool:
    """DVC rewrites its own files in place, so a kill or a full disk can leave half of one. None
    holds anything that the cache and `data/` cannot give back. Says whether one was damaged."""
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA, COMPILED_SINGLE_STAGE_SCHEMA
    from voluptuous import Invalid

    checks: dict[str, Callable[[Path], object]] = {
        ".dvc/tmp/rwlock": read_json,
        "dvc.lock": lambda path: COMPILED_LOCKFILE_SCHEMA(read_yaml(path)),
        "data.dvc": lambda path: COMPILED_SINGLE_STAGE_SCHEMA(read_yaml(path)),
    }
    was_damaged = False
    for name, check in checks.items():
        path = project.root / name
        try:
            check(path)
        except FileNotFoundError:
            pass
        except (ValueError, UserError, Invalid):
            if b"\n>>>>>>> " in path.read_bytes():
                raise UserError(
                    f"{name} has a git merge conflict. Keep one side, as with `git checkout "
                    f"--theirs {name}`, and try again."
                ) from None
            log.warning("%s is damaged. It is set aside in .textmill and made again.", name)
            project.state.mkdir(exist_ok=True)
            path.replace(project.state / f"damaged-{path.name}")
            was_damaged = True
    return was_damaged


def locked_stage(project: Project, stage: str, pipeline: str) -> dict[str, Any]:
    """What `dvc.lock` says that a stage last ran with."""
    stages = read_yaml(project.root / "dvc.lock")["stages"]
    return dict(stages.get(f"{stage}@{pipeline}", {}))


def data_hash(project: Project) -> str:
    return str(read_yaml(project.root / "data.dvc")["outs"][0]["md5"])
