"""A model folder as an MLflow model. It names this module as its loader, so nothing is pickled."""

import json
import warnings
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from textmill.errors import UserError
from textmill.models.model import open_model
from textmill.version import __version__


def write_mlflow_files(folder: Path) -> None:
    """The files that, put beside a model's own, let MLflow load it."""
    import mlflow.pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, Schema

    texts = Schema([ColSpec("string")])
    # It asks for an example, which it would run through a model that is not there yet.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module=__name__,
            signature=ModelSignature(texts, texts),
            pip_requirements=[_requirement()],
            # By default it copies a pyproject.toml and uv.lock from the current folder.
            uv_project_path=folder,
        )


def _requirement() -> str:
    """This textmill, from where it was installed: an index may give the name to another."""
    origin = json.loads(distribution("textmill").read_text("direct_url.json") or "null")
    if not origin:
        return f"textmill=={__version__}"
    if source := origin.get("vcs_info"):
        return f"textmill @ {source['vcs']}+{origin['url']}@{source['commit_id']}"
    return f"textmill @ {origin['url']}"


class _MlflowModel:
    def __init__(self, folder: Path) -> None:
        self._model = open_model(folder)

    def predict(self, model_input: Any, params: object = None) -> list[str]:
        """MLflow has made a table of the input, by the signature."""
        if model_input.shape[1] != 1:
            raise UserError("The input must be one column of texts.")
        return self._model.predict(model_input.iloc[:, 0].fillna("").tolist())


def _load_pyfunc(path: str) -> _MlflowModel:
    return _MlflowModel(Path(path))
