"""One trial's stages, in a process of their own, since DVC works in the process's folder."""

import json
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from textmill.errors import UserError
from textmill.files import digest
from textmill.processes import child_module
from textmill.project import versions
from textmill.project.layout import STAGES, Project
from textmill.project.parameters import Parameters
from textmill.project.pipeline import SECTIONS, SECTIONS_OF_KIND

# Ctrl-C reaches only the main thread, which then ends the trials of the others by this.
stopping = threading.Event()


def log_file(workspace: Project) -> Path:
    return workspace.state / "trial.log"


def run_trial(workspace: Project, env: Mapping[str, str]) -> None:
    _mistake_file(workspace).unlink(missing_ok=True)
    places = str(workspace.root), str(workspace.home)
    with (
        log_file(workspace).open("ab") as log,
        child_module(__name__, *places, env=env, output=log) as child,
    ):
        while child.poll() is None:
            if stopping.is_set():
                raise RuntimeError("The sweep was stopped.")
            with suppress(subprocess.TimeoutExpired):
                child.wait(timeout=0.2)
    if _mistake_file(workspace).exists():
        raise UserError(_mistake_file(workspace).read_text(encoding="utf-8"))
    if child.returncode:
        last_lines = log_file(workspace).read_text("utf-8", "replace").splitlines()[-2:]
        raise versions.StageFailed(" ".join(["The trial died.", *last_lines]))


def _mistake_file(workspace: Project) -> Path:
    return workspace.state / "mistake"


def _run_stages(workspace: Project) -> None:
    versions.mend_half_written(workspace)
    parameters = Parameters(workspace)
    name = parameters.one(None)
    values = parameters.pipeline(name).values()
    so_far = []
    for stage, section in zip(STAGES, SECTIONS, strict=False):
        so_far += [values[section], values["model"] if section in SECTIONS_OF_KIND else None]
        # Of trials that share a stage, one runs it, and the others then find it in DVC's cache.
        with FileLock(workspace.root.parent / f"{digest(json.dumps(so_far))}.lock"):
            print(f"{name}: {stage}, on {socket.gethostname()}", flush=True)
            versions.reproduce(workspace, stage, name)


if __name__ == "__main__":
    _workspace = Project(*map(Path, sys.argv[1:]))
    try:
        _run_stages(_workspace)
    except UserError as error:
        _mistake_file(_workspace).write_text(str(error), encoding="utf-8")
        sys.exit(str(error))
    except OSError as error:
        sys.exit(str(error))
