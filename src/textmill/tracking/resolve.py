"""From what a user calls a model to its folder. MLflow is imported only if it must be asked."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from textmill.errors import UserError
from textmill.files import digest, read_json, write_json
from textmill.models.folder import ModelFolder
from textmill.project.layout import Project

if TYPE_CHECKING:
    from mlflow.entities import Run

    from textmill.tracking.store import Store


def model_folder(reference: str, start: Path | None = None) -> Path:
    """`start` is a folder in the project whose names count; the current one by default."""
    path = Path(reference).expanduser()
    if ModelFolder(path).manifest_file.is_file():
        return path
    if reference.startswith("hf:") or (path / "config.json").is_file():
        from textmill.models.bart.pretrained import pretrained_folder

        return pretrained_folder(reference.removeprefix("hf:"))
    if len(path.parts) != 1 or path.is_absolute():
        raise UserError(f"{reference} is not a model folder: it has no manifest.json.")
    try:
        project = Project.find(start)
    except UserError as error:
        raise UserError(f"{reference} is not a model folder, and {error}") from None
    if reference.endswith("@latest"):
        latest = ModelFolder(project.artifacts(reference.removesuffix("@latest")).model)
        if latest.manifest_file.exists() and _is_decoded(project, latest):
            return latest.path
    return _recorded_model(project, reference)


def _is_decoded(project: Project, model: ModelFolder) -> bool:
    """Between `train` and `decode`, the folder still has the last model's decoding."""
    from textmill.project.provenance import outputs_digest

    artifacts = project.artifacts(model.path.parent.name)
    with suppress(FileNotFoundError):
        return bool(read_json(artifacts.provenance)["outputs_digest"] == outputs_digest(artifacts))
    return False


def find_run(store: Store, reference: str) -> Run:
    """A pipeline's champion, NAME@VERSION, NAME@latest, or a run by its name or id."""
    from textmill.project.parameters import Parameters
    from textmill.tracking.registry import Registry

    parameters = Parameters(store.project)
    name, _, version = reference.partition("@")
    if not version and name not in parameters.names:
        try:
            return store.find_run(reference)
        except UserError as error:
            pipelines = ", ".join(parameters.names)
            raise UserError(f"{error} The pipelines are: {pipelines}.") from None
    registry = Registry(store, parameters.one(name))
    if version == "latest":
        return store.find_run(reference)
    if version not in ("", "champion"):
        found = [each for each in registry.versions() if str(each.version) == version]
        if not found:
            raise UserError(f"{name} has no version {version}. `textmill history` lists them.")
        return store.client.get_run(found[0].run_id)
    if champion := registry.champion_run():
        return champion
    raise UserError(_why_no_champion(store, name))


def _why_no_champion(store: Store, name: str) -> str:
    from textmill.tracking.gate import VERDICT
    from textmill.tracking.store import COMPLETE, PIPELINE

    latest = next(store.runs({PIPELINE: name, COMPLETE: "true"}), None)
    if latest is None:
        return f"{name} has no model yet. Run `textmill retrain {name}`."
    why = latest.data.tags.get(VERDICT, "Only `textmill retrain` goes on to the gate.")
    return (
        f"{name} has no champion. {why} Use {name}@latest for the latest model, or make it the "
        f"champion with `textmill promote {name}`."
    )


def _recorded_model(project: Project, reference: str) -> Path:
    """The last answer holds while the project's database is untouched, which saves two seconds."""
    from textmill.tracking.local import server_uri

    memo = project.state / "resolved" / f"{digest(reference)}.json"
    state = None
    if not server_uri() and project.database.exists():
        files = (*sorted(project.home.glob("mlflow.db*")), project.parameters_file)
        state = [str(project.root), *(f"{f.stat().st_mtime_ns} {f.stat().st_size}" for f in files)]
        with suppress(FileNotFoundError):
            if (last := read_json(memo))["state"] == state:
                return Path(last["folder"])

    from textmill.tracking.store import open_store

    with open_store(project) as store:
        folder = store.artifact(find_run(store, reference), "model")
    if state:
        with suppress(OSError):  # a project may be read-only for whoever predicts
            write_json(memo, {"state": state, "folder": str(folder)})
    return folder
