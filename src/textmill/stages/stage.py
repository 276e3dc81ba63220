"""What all stages share: their parameters, and the promise that their inputs held still."""

import importlib
import os
from pathlib import Path
from typing import Any

import psutil

from textmill.data.splits import Splits
from textmill.errors import UserError
from textmill.processes import end_with
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.project.yaml_files import read_yaml
from textmill.version import __version__


class Stage:
    def __init__(self, project: Project, name: str, pipeline: str) -> None:
        self.project = project
        self.name = name
        self.parameters = Parameters(project)
        self.pipeline = self.parameters.pipeline(pipeline)
        self.artifacts = project.artifacts(pipeline)
        self.splits = Splits(self.artifacts.splits)
        self._declared = read_yaml(project.root / "dvc.yaml")["stages"][name]["do"]
        self._at_start = self._state(self.parameters)

    def check_inputs_held_still(self) -> None:
        """DVC hashes inputs after a stage ends, so it would take an edit for what was used."""
        now = self._state(Parameters(self.project))
        if changed := [name for name, state in self._at_start.items() if now[name] != state]:
            raise UserError(f"{', '.join(changed)} changed while {self.name} ran. Run it again.")

    def _state(self, parameters: Parameters) -> dict[str, Any]:
        written = parameters.written(self.pipeline.name)
        paths = [self._filled(path) for path in self._declared["deps"]]
        keys = [self._filled(key) for key in self._declared["params"]]
        return {
            **{path: _file_states(self.project.root / path) for path in paths},
            **{key: written.get(key.split(".")[2]) for key in keys},
        }

    def _filled(self, template: str) -> str:
        named = template.replace("${key}", self.pipeline.name)
        return named.replace("${item.data.folder}", self.pipeline.data.folder)


def _file_states(path: Path) -> dict[Path, tuple[int, int, int]]:
    files = (file for file in (path, *path.rglob("*")) if "__pycache__" not in file.parts)
    states = {file: file.stat() for file in files if file.is_file()}
    return {file: (s.st_size, s.st_mtime_ns, s.st_ino) for file, s in states.items()}


def run_for_dvc(name: str) -> None:
    if "@" not in os.environ.get("DVC_STAGE", ""):
        raise UserError("Stages are run by DVC. Use `textmill retrain` or `dvc repro`.")
    _end_with_dvc(name)
    project = Project.of_stage()
    if project.version_file.exists():
        pinned = project.version_file.read_text().strip()
        if pinned != __version__:
            raise UserError(
                f"textmill.version pins {pinned}, but {__version__} is installed. "
                "`textmill retrain` moves the project to the installed version."
            )
    stage = Stage(project, name, os.environ["DVC_STAGE"].rpartition("@")[2])
    importlib.import_module(f"textmill.stages.{name}").run(stage)
    stage.check_inputs_held_still()


def _end_with_dvc(name: str) -> None:
    """A stage that outlived DVC would overwrite the outputs of a later run."""
    parent = psutil.Process(os.getppid())
    if parent.cmdline()[-2:] == ["-c", f"textmill stage {name}"]:  # a shell between DVC and us
        parent = psutil.Process(parent.ppid())
    if os.getsid(parent.pid) != os.getsid(0):  # adopted: DVC is gone already
        raise SystemExit(1)
    end_with(parent.pid)
