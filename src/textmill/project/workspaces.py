"""Passing copies of a project, in which a pipeline runs with other parameters.

A workspace shares DVC's cache with the project, so a stage that ran in either is not run again.
"""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from textmill.errors import UserError
from textmill.files import digest, written_aside
from textmill.project import versions
from textmill.project.changes import Draft
from textmill.project.layout import STAGES, Project
from textmill.project.parameters import Parameters
from textmill.project.yaml_files import read_yaml
from textmill.version import __version__

_OWN_FOLDERS = ("artifacts", "data", "resources")


class Inputs:
    """What a project's stages read, apart from the parameters, as it is now."""

    def __init__(self, project: Project, data_folders: Iterable[str]) -> None:
        self.project, self.project_name = project, Parameters(project).project_name
        data = [f"data/{folder}" for folder in sorted(set(data_folders))]
        for name in data:
            if not (project.root / name).is_dir():
                raise UserError(
                    f"{project.root / name} is missing. Put the pipeline's files there, or fetch "
                    "them with `dvc pull`."
                )
        others = ("resources", "dvc.yaml", ".dvcignore")
        self._names = [*data, *(name for name in others if (project.root / name).exists())]
        self._of_copied = self._digest(project.root)
        self.digest = digest(__version__, self._of_copied, *_other_dependencies(project))

    def freeze(self, folder: Path) -> "Frozen":
        """Copy them, unless `folder` has them already. Later edits reach no workspace."""
        with versions.repository(self.project) as repo:
            cache, shared = Path(repo.cache.local_cache_dir), repo.config["cache"].get("shared")
        frozen = Frozen(self, folder, cache, shared)
        if not folder.exists():
            with written_aside(folder) as draft:
                _copy(self.project.root, draft, self._names)
                if self._digest(draft) != self._of_copied:
                    raise UserError("The project's files changed while they were read. Try again.")
                Project(draft).version_file.write_text(f"{__version__}\n")
                frozen.share_cache(draft)
                # DVC reads the stages' parameters, which each workspace will write for itself.
                Parameters.new(Project(draft), self.project_name).save()
                versions.version_data(Project(draft))
                Project(draft).parameters_file.unlink()
                shutil.rmtree(draft / ".dvc")
        return frozen

    def _digest(self, root: Path) -> str:
        return digest(*self._names, *(root / name for name in self._names))


class Frozen:
    def __init__(self, inputs: Inputs, folder: Path, cache: Path, shared: str | None) -> None:
        self.project, self._project_name, self.folder = inputs.project, inputs.project_name, folder
        self._cache, self._shared = cache, shared

    def workspace(self, root: Path, draft: Draft) -> Project:
        """A project with one pipeline. Of an earlier one in `root`, the checkpoints stay."""
        workspace = Project(root, copied_from=self.project.home)
        workspace.state.mkdir(parents=True, exist_ok=True)
        for path in set(root.iterdir()) - {workspace.state}:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        shutil.copytree(self.folder, root, copy_function=_link_or_copy, dirs_exist_ok=True)
        self.share_cache(root)
        # A stage or a parameter may name another folder: source code, or a pretrained model.
        for path in self.project.root.iterdir():
            if path.is_dir() and not path.name.startswith(".") and path.name not in _OWN_FOLDERS:
                (root / path.name).symlink_to(path)
        Draft(workspace, draft.name, draft.values, draft.new_resources).copy_resources()
        parameters = Parameters.new(workspace, self._project_name)
        parameters.put(Draft(workspace, draft.name, draft.values).pipeline())
        parameters.save()
        return workspace

    def share_cache(self, root: Path) -> None:
        (root / ".dvc").mkdir()
        self._cache.mkdir(parents=True, exist_ok=True)
        (root / ".dvc" / "cache").symlink_to(self._cache)
        config = [
            *("[core]", "no_scm = true", "analytics = false", "check_update = false"),
            # By default DVC leaves a folder in /var/tmp for each project that it has seen.
            "site_cache_dir = .dvc/tmp/site",
            *(["[cache]", f"shared = {self._shared}"] if self._shared else []),
        ]
        (root / ".dvc" / "config").write_text("\n".join(config) + "\n")


def _other_dependencies(project: Project) -> list[Path]:
    """The files that `dvc.yaml` names beyond a project's own, such as source code."""
    stages = read_yaml(project.root / "dvc.yaml")["stages"]
    names = {name for stage in STAGES for name in stages[stage]["do"]["deps"]}
    folders = [project.root / name for name in names if Path(name).parts[0] not in _OWN_FOLDERS]
    found = (file for folder in folders for file in folder.rglob("*"))
    return sorted(file for file in found if file.is_file() and "__pycache__" not in file.parts)


def _copy(source: Path, target: Path, names: Sequence[str]) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        if (source / name).is_dir():
            shutil.copytree(source / name, target / name, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(source / name, target / name)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system without hard links
        shutil.copyfile(source, target)
