"""`params.yaml`: the project's name and its pipelines."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ruamel.yaml.comments import CommentedMap

from textmill.errors import UserError, suggestion
from textmill.project.layout import Project
from textmill.project.pipeline import Pipeline
from textmill.project.yaml_files import read_yaml, write_yaml
from textmill.settings import Settings

_KEYS = ("project", "pipelines")


class Parameters:
    def __init__(self, project: Project, document: Any = None) -> None:
        self.project = project
        self.document = document or read_yaml(project.parameters_file)
        if not isinstance(self.document, Mapping):
            raise UserError("params.yaml must hold the keys `project` and `pipelines`.")
        for key in self.document:
            if key not in _KEYS:
                hint = suggestion(str(key), _KEYS)
                raise UserError(f"{key} in params.yaml is not a parameter. {hint}")
        if not re.fullmatch(r"[\w-]{1,100}", str(self.document.get("project") or "")):
            raise UserError("`project` in params.yaml must be a name of letters, digits, - or _.")
        if not isinstance(self.document.get("pipelines"), Mapping):
            raise UserError("params.yaml has no `pipelines`. Add one with `textmill add`.")

    @classmethod
    def new(cls, project: Project, name: str) -> "Parameters":
        document = CommentedMap(project=name, pipelines=CommentedMap())
        document.yaml_add_eol_comment("Names its runs and champions in MLflow", "project")
        return cls(project, document)

    @property
    def project_name(self) -> str:
        return str(self.document["project"])

    @property
    def names(self) -> list[str]:
        return list(self.document["pipelines"])

    def select(self, names: Iterable[str]) -> list[str]:
        """The given pipelines, or all if none is given."""
        for name in (names := list(dict.fromkeys(names))):
            if name not in self.names:
                hint = suggestion(name, map(str, self.names))
                raise UserError(f"This project has no pipeline {name!r}. {hint}")
        return names or self.names

    def one(self, name: str | None) -> str:
        """The given pipeline, whose name may be left out where there is no other."""
        names = self.select([name] if name else [])
        if len(names) != 1:
            raise UserError(f"Name a pipeline: {', '.join(names)}.")
        return names[0]

    def written(self, name: str) -> Any:
        """A pipeline's values as they stand in the file."""
        return self.document["pipelines"][self.one(name)]

    def pipeline(self, name: str) -> Pipeline:
        return Pipeline.parse(name, self.written(name))

    def put(self, pipeline: Pipeline) -> bool:
        """Write out every parameter, since DVC tracks only what it sees. True if any changed."""
        written = self.document["pipelines"].setdefault(pipeline.name, CommentedMap())
        changed = _put_group(written, pipeline.heading)
        for section, settings in pipeline.sections.items():
            if written.get(section) is None:
                written[section] = CommentedMap()
                changed = True
            changed |= _put_group(written[section], settings)
        return changed

    def save(self) -> None:
        write_yaml(self.project.parameters_file, self.document)


def _put_group(written: CommentedMap, settings: Settings) -> bool:
    changed = False
    for key, value in settings.model_dump(mode="json").items():
        is_new = key not in written
        if is_new or written[key] != value:
            written[key] = value
            changed = True
        if is_new and (description := type(settings).model_fields[key].description):
            written.yaml_add_eol_comment(description, key, column=34)
    return changed
