"""Making a project, and adding a pipeline to one."""

import re
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textmill.data.columns import column_number
from textmill.data.inputs import describe_inputs
from textmill.errors import UserError
from textmill.models.kinds import kinds_for
from textmill.project import versions
from textmill.project.changes import Draft
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.project.pipeline import SECTIONS, check_name
from textmill.project.remote import remember_data
from textmill.settings import Task
from textmill.version import __version__

DVC_YAML = Path(__file__).parent / "stages.yaml"  # under its own name, DVC would run it

_OURS = (
    *("params.yaml", "dvc.yaml", "dvc.lock", "data.dvc", "textmill.version"),
    *("data", "artifacts", "resources", ".dvc"),
)
_LINES = {
    ".gitignore": [
        "/data",
        "/artifacts/",
        "/.textmill/",
        "/mlflow.db*",
        "/mlartifacts/",
        "/dvc_plots/",
    ],
    ".dvcignore": [".DS_Store", "Thumbs.db", "desktop.ini", "*~", "~$*", "*.swp", ".~lock.*"],
    ".dvc/.gitignore": ["/config.local", "/tmp", "/cache"],
    ".dvc/config": ["[core]", "    analytics = false", "    check_update = false"],
    "resources/.gitkeep": [],
}


@dataclass(frozen=True)
class NewPipeline:
    task: Task
    data: list[Path]  # one file, two parallel files, or a folder in the project's `data/`
    source: str | None = None
    target: str | None = None
    valid: list[Path] = field(default_factory=list)
    test: list[Path] = field(default_factory=list)
    model: str | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    minutes: float | None = None


def create_project(folder: Path, request: NewPipeline, name: str = "main") -> Draft:
    parameters = new_parameters(folder)
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Path(scratch)
        draft = _draft(parameters, name, request, inputs)
        write_project(parameters, draft, inputs)
    return draft


def new_parameters(folder: Path) -> Parameters:
    """The empty parameters of a project to be, once it is sure that the folder can hold one."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a new folder.")
    if taken := [name for name in _OURS if (folder / name).exists()]:
        raise UserError(
            f"{folder} already has {', '.join(taken)}. Name a new folder, or add a pipeline to "
            "a project with `textmill add`."
        )
    if not shutil.which("git"):
        raise UserError("A project needs git. Install it, and try again.")
    project = Project(folder.resolve())
    stem = re.sub(r"[^\w]+", "-", project.root.name).strip("-")[:60] or "project"
    # The random part keeps two projects of one name apart on a shared server.
    return Parameters.new(project, f"{stem}-{secrets.token_hex(3)}")


def write_project(parameters: Parameters, draft: Draft, inputs: Path) -> None:
    """A project with one pipeline, whose data is a copy of the folder `inputs`."""
    project = parameters.project
    draft.pipeline()  # refuses before anything is written
    is_new_repository = not (project.root / ".git").exists()
    _write_fixed_files(project)
    if is_new_repository:
        _git(project, "init", "--quiet")
    _install(parameters, draft, inputs)
    if is_new_repository:
        _first_commit(project)


def add_pipeline(project: Project, name: str, request: NewPipeline) -> Draft:
    check_name(name)
    with project.locked(), tempfile.TemporaryDirectory() as scratch:
        parameters = Parameters(project)
        # Some file systems take Main and main for one folder.
        if name.casefold() in (str(other).casefold() for other in parameters.names):
            raise UserError(f"This project has a pipeline {name!r} already. Choose another name.")
        inputs = Path(scratch)
        draft = _draft(parameters, name, request, inputs)
        _install(parameters, draft, inputs)
    return draft


def _draft(parameters: Parameters, name: str, request: NewPipeline, inputs: Path) -> Draft:
    """Check everything, with links to the user's files in `inputs`, before anything is written."""
    project = parameters.project
    first = request.data[0].resolve()
    if first.is_dir() and first.parent == project.data:
        data, inputs = _shared_data(parameters, first.name, request), first
    else:
        if (project.data / name).exists():
            raise UserError(f"data/{name} exists. To use it, give `--data data/{name}`.")
        for subfolder, files in {
            "": request.data,
            "valid": request.valid,
            "test": request.test,
        }.items():
            _link(files, inputs / subfolder)
        given = {
            k.removeprefix("data."): v for k, v in request.changes.items() if k.startswith("data.")
        }
        data = describe_inputs(request.data, request.task, request.source, request.target, given)
        data["folder"] = name
    model = request.model or kinds_for(request.task)[0]
    draft = Draft(project, name, {"task": request.task, "model": model, "data": data})
    draft.change(request.changes)
    draft.suit_to_data(inputs, SECTIONS, request.minutes)
    return draft


def _shared_data(parameters: Parameters, folder: str, request: NewPipeline) -> dict[str, Any]:
    if request.valid or request.test:
        raise UserError(f"Put given splits in data/{folder}/valid and data/{folder}/test.")
    readers = (parameters.pipeline(name).data for name in parameters.names)
    data = next((data.model_dump() for data in readers if data.folder == folder), {})
    if request.source or request.target or request.task == "embed":
        columns = {"source": request.source or data.get("source"), "target": request.target}
        data |= {key: column_number(name) or name for key, name in columns.items()}
    return {**data, "folder": folder}


def _link(files: list[Path], folder: Path) -> None:
    for file in files:
        if not file.is_file():
            problem = "is a folder: name a file in it" if file.is_dir() else "does not exist"
            raise UserError(f"{file} {problem}. Check the path.")
        folder.mkdir(exist_ok=True)
        if (folder / file.name).exists():
            raise UserError(f"Two files are named {file.name}. Rename one.")
        (folder / file.name).symlink_to(file.resolve())


def _install(parameters: Parameters, draft: Draft, inputs: Path) -> None:
    project = parameters.project
    pipeline = draft.pipeline()
    for link in inputs.rglob("*"):
        if link.is_file():
            copy = project.data / pipeline.data.folder / link.relative_to(inputs)
            copy.parent.mkdir(parents=True, exist_ok=True)
            with link.open("rb") as original, copy.open("xb") as written:
                shutil.copyfileobj(original, written)
    draft.copy_resources()
    parameters.put(pipeline)
    parameters.save()
    versions.version_data(project)
    remember_data(project)


def _write_fixed_files(project: Project) -> None:
    for name, lines in _LINES.items():
        path = project.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        gap = [""] if path.exists() else []  # the user's last line may have no line end
        with path.open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in gap + lines)
    shutil.copyfile(DVC_YAML, project.root / "dvc.yaml")
    project.version_file.write_text(f"{__version__}\n")


def _first_commit(project: Project) -> None:
    """`dvc exp run` needs a commit to start from. The user's other files stay out of it."""
    ours = ["params.yaml", "dvc.yaml", "data.dvc", "textmill.version", "resources", *_LINES]
    _git(project, "add", "--force", "--", *ours)
    command = ["commit", "--quiet", "--message", "Start a textmill project"]
    if not _git(project, *command, check=False):
        nobody = ["-c", "user.name=textmill", "-c", "user.email=textmill@localhost"]
        _git(project, *nobody, *command, check=False)


def _git(project: Project, *arguments: str, check: bool = True) -> bool:
    command = ["git", *arguments]
    return not subprocess.run(
        command, cwd=project.root, check=check, capture_output=True
    ).returncode
