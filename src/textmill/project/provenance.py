"""What a set of scores came from: enough to record it, and to make it again."""

from typing import Any

from pydantic import BaseModel

from textmill.files import digest
from textmill.models.folder import ModelFolder
from textmill.project.layout import Artifacts


class Provenance(BaseModel):
    version: str
    parameters: dict[str, Any]
    data_files: dict[str, str]  # the MD5 of each file read, by its path in the data folder
    resources: list[str]
    metric: str
    outputs_digest: str


def outputs_digest(artifacts: Artifacts) -> str:
    """Changes whenever the model, its decoding or its scores do."""
    model = ModelFolder(artifacts.model)
    return digest(model.manifest_file, model.decoding_file, artifacts.outputs, artifacts.metrics)
