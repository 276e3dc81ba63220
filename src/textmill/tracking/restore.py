"""From a run back to its inputs, as a new project."""

import logging
import tempfile
from pathlib import Path

from mlflow.entities import Run

from textmill.errors import UserError
from textmill.project.changes import Draft
from textmill.project.data_cache import copy_files
from textmill.project.layout import Project, Start
from textmill.project.scaffold import new_parameters, write_project
from textmill.project.versions import repository
from textmill.tracking.record import provenance_of
from textmill.tracking.starting import fetch_start
from textmill.tracking.store import Store, pipeline_of
from textmill.version import __version__

log = logging.getLogger(__name__)


def restore(store: Store, run: Run, folder: Path) -> Project:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is in use. Name a new folder.")
    provenance = provenance_of(store, run)
    parameters = new_parameters(folder)
    project = parameters.project
    resources = {
        name: store.artifact(run, f"inputs/resources/{name}") for name in provenance.resources
    }
    draft = Draft(project, pipeline_of(run), provenance.parameters, resources)
    with tempfile.TemporaryDirectory() as scratch:
        with repository(store.project) as repo:
            copy_files(repo, provenance.data_files, Path(scratch))
        write_project(parameters, draft, Path(scratch))
    if starting_run := provenance.parameters["starting_run"]:
        fetch_start(store.project, starting_run, Start(project.resources / starting_run))
    if provenance.version != __version__:
        project.version_file.write_text(f"{provenance.version}\n")
        log.warning("Install textmill %s there to get the same weights.", provenance.version)
    return project
