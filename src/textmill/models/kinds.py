"""The table of kinds."""

from __future__ import annotations

import pkgutil
from typing import TYPE_CHECKING, NamedTuple

from textmill.errors import UserError, suggestion

if TYPE_CHECKING:
    from textmill.models.kind import AnyKind


class _Entry(NamedTuple):
    place: str  # under textmill.models
    tasks: tuple[str, ...]


_PAIRS = ("translate", "summarize")

# The first kind that can do a task is that task's default.
KINDS = {
    "transformer": _Entry("transformer.kind:TRANSFORMER", _PAIRS),
    "bart": _Entry("bart.kind:BART", _PAIRS),
    "lstm": _Entry("recurrent.kind:LSTM", _PAIRS),
    "repeat_lstm": _Entry("recurrent.kind:REPEAT_LSTM", _PAIRS),
    "frequency": _Entry("extractive.kind:FREQUENCY", ("summarize",)),
    "tfidf": _Entry("extractive.kind:TFIDF", ("summarize",)),
    "textrank": _Entry("extractive.kind:TEXTRANK", ("summarize",)),
    "lead": _Entry("extractive.kind:LEAD", ("summarize",)),
    "ranker": _Entry("extractive.kind:RANKER", ("summarize",)),
    "word2vec": _Entry("word2vec.kind:WORD2VEC", ("embed",)),
}


def kinds_for(task: str) -> list[str]:
    return [name for name, entry in KINDS.items() if task in entry.tasks]


def find_kind(name: str, task: str) -> AnyKind:
    if name not in kinds_for(task):
        hint = suggestion(name, kinds_for(task))
        raise UserError(f"The task {task} has no model {name!r}. {hint}")
    kind: AnyKind = pkgutil.resolve_name(f"textmill.models.{KINDS[name].place}")
    return kind
