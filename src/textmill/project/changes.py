"""Changes to parameters: `--set KEY=VALUE`, and the values that follow from the data."""

import copy
import filecmp
import math
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textmill.errors import UserError, suggestion
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.project.pipeline import (
    SECTIONS,
    SECTIONS_OF_KIND,
    Heading,
    Pipeline,
    flatten,
    section_types,
)


@dataclass
class Draft:
    """A pipeline's values while they are being changed. Nothing is written until all are valid."""

    project: Project
    name: str
    values: dict[str, Any]
    new_resources: dict[str, Path] = field(default_factory=dict)
    training_seconds: float | None = None  # estimated once the data has been seen

    def change(self, changes: Mapping[str, Any]) -> None:
        self.values.update({k: v for k, v in changes.items() if k in Heading.model_fields})
        heading = Heading.parse({k: v for k, v in self.values.items() if k not in SECTIONS})
        types = section_types(heading.task, heading.model)
        keys = [f"{section}.{key}" for section in types for key in types[section].model_fields]
        for key, value in changes.items():
            if key in Heading.model_fields:
                continue
            if key not in keys:
                hint = suggestion(key, [*Heading.model_fields, *keys])
                raise UserError(f"{key} is not a parameter of {heading.model}. {hint}")
            section, name = key.split(".")
            if value and types[section].names_a_file(name):
                value = self._resource(Path(str(value)).expanduser())
            self.values[section] = {**(self.values.get(section) or {}), name: value}

    def suit_to_data(
        self, folder: Path, sections: Iterable[str], minutes: float | None = None
    ) -> None:
        """Fill in, for these sections, what follows from the data and is not given already."""
        from textmill.data.files import files_in
        from textmill.data.profile import held_out_share, profile_inputs

        pipeline = self.pipeline()
        profile = profile_inputs(folder, pipeline.task, pipeline.data)
        share = held_out_share(profile.rows)
        chosen = {"clean.valid_share": share, "clean.test_share": share}
        given, kind = flatten(self.values), pipeline.kind
        held_out = {"valid", "test"} - {file.split for file in files_in(folder)}
        kept = 1 - sum(given.get(f"clean.{split}_share", share) for split in held_out)
        profile = profile.model_copy(update={"rows": math.ceil(profile.rows * kept)})
        if minutes:
            chosen |= kind.suggest_within(pipeline.task, profile, 60 * minutes, given)
        else:
            chosen |= kind.suggest(pipeline.task, profile)
        self.change(
            {k: v for k, v in chosen.items() if k not in given and k.split(".")[0] in sections}
        )
        self.training_seconds = kind.training_seconds(profile, flatten(self.pipeline().values()))

    def pipeline(self) -> Pipeline:
        pipeline = Pipeline.parse(self.name, self.values)
        for key, name in pipeline.resource_files().items():
            if name not in self.new_resources and not (self.project.resources / name).is_file():
                raise UserError(f"{key} names {name}, which is not in {self.project.resources}.")
        return pipeline

    def copy_resources(self) -> None:
        for name, file in self.new_resources.items():
            shutil.copyfile(file, self.project.resources / name)

    def _resource(self, file: Path) -> str:
        kept = self.project.resources / file.name
        if not file.is_file():
            if str(file) != file.name or not kept.is_file():
                raise UserError(f"There is no file {file}. Check the path.")
        elif kept.exists() and not filecmp.cmp(file, kept, shallow=False):
            raise UserError(f"Another {kept} exists. Replace it yourself, or rename {file}.")
        elif not kept.exists() and self.new_resources.setdefault(file.name, file) != file:
            raise UserError(f"Two files are named {file.name}. Rename one.")
        return file.name


def apply_changes(project: Project, names: Iterable[str], changes: Mapping[str, Any]) -> None:
    """Edit `params.yaml`, or leave it as it is if any pipeline would be wrong."""
    parameters = Parameters(project)
    selected = parameters.select(names)
    drafts = [
        changed_draft(parameters, name, changes if name in selected else {})
        # DVC reads every pipeline's parameters, whichever it is asked to run.
        for name in parameters.names
    ]
    changed = [parameters.put(draft.pipeline()) for draft in drafts]
    for draft in drafts:
        draft.copy_resources()
    if any(changed):
        parameters.save()


def changed_draft(parameters: Parameters, name: str, changes: Mapping[str, Any]) -> Draft:
    written = parameters.written(name)
    if not changes:
        return Draft(parameters.project, name, written)
    if not isinstance(written, dict):
        raise UserError(f"pipelines.{name} must hold keys and values, not {written!r}.")
    new_task, new_kind = (
        changes.get(k, written.get(k)) != written.get(k) for k in ("task", "model")
    )
    # Another kind has other parameters, and another task has other scores.
    outdated = SECTIONS_OF_KIND * (new_kind or new_task) + ("evaluate",) * new_task
    for section in outdated:
        written[section] = None
    draft = Draft(parameters.project, name, copy.deepcopy(dict(written)))
    draft.change(changes)
    if outdated:
        draft.suit_to_data(parameters.project.data / draft.pipeline().data.folder, outdated)
    return draft
