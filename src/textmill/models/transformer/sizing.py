"""The settings that `init` chooses from the data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from textmill.data.profile import Profile
    from textmill.settings import Task


def suggested_settings(task: Task, profile: Profile) -> dict[str, Any]:
    return {"tokenize.vocabulary": 2000, "train.batch_tokens": 1000, "train.dropout": 0.2}
