"""What `import textmill` offers. Heavy modules load on first use."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textmill.errors import UserError

if TYPE_CHECKING:
    from textmill.models.model import Model

_ModelT = TypeVar("_ModelT")


def load(
    model: str | os.PathLike[str], *, project: str | os.PathLike[str] | None = None, **decode: Any
) -> Model:
    """Open a model folder, a pipeline's champion, `NAME@latest`, a run, or `hf:NAME`.

    Names are looked up in `project`, or else in the project around the current folder. Other
    keyword arguments replace the model's `decode` parameters, such as `beam=1`.
    """
    from textmill.models.model import open_model
    from textmill.tracking.resolve import model_folder

    return open_model(model_folder(os.fspath(model), Path(project) if project else None), decode)


def summarize(
    text: str,
    method: str | None = None,
    sentences: int | None = None,
    *,
    words: int | None = None,
    language: str | None = None,
    stop_words: str | os.PathLike[str] | None = None,
    model: str | os.PathLike[str] | Model | None = None,
) -> str:
    """A summary, a sentence a line: by an extractive `method`, or by a `model`."""
    method, model = method_or_model(method, model)
    if model is None:
        from textmill.models.extractive.summarize import summarize as extract

        file = Path(stop_words) if stop_words else None
        return extract(text, method, sentences, words, language, file)

    if method or language or stop_words:
        raise UserError("A model has its own method, language and stop words. Leave those out.")
    loaded = load(model) if isinstance(model, str | os.PathLike) else model
    return loaded.summarize(text, sentences, words)


def method_or_model(method: str | None, model: _ModelT) -> tuple[str | None, _ModelT | str]:
    """The method `bart` stands for a pretrained model."""
    if model is None and method == "bart":
        return None, "hf:facebook/bart-large-cnn"
    return method, model
