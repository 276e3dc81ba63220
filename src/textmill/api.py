"""What `import textmill` offers. Heavy modules load on first use."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from textmill.models.model import Model


def load(model: str | os.PathLike[str], **decode: Any) -> Model:
    """Open a model. Keyword arguments replace its `decode` parameters, such as `beam=1`."""
    from textmill.models.model import open_model

    return open_model(Path(model), decode)


def summarize(text: str) -> str:
    raise NotImplementedError
