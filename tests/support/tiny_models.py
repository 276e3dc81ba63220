"""The smallest model of each kind that still does its job.

`python tests/support/tiny_models.py` stores one of each as a fixture of the current format.
"""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from support.bart import write_tiny_bart
from support.library import train_model, write_splits
from support.projects import news

from textmill.models.folder import FORMAT
from textmill.models.kinds import KINDS
from textmill.models.model import open_model
from textmill.project.starter import synthetic_pairs

FIXTURES = Path(__file__).parents[1] / "fixtures" / "models"

_LOOP = {"epochs": 2, "learning_rate": 0.01}
_RECURRENT = {"train": {**_LOOP, "embedding": 8, "units": 8, "batch_rows": 16}}
_SETTINGS = {
    "transformer": {
        "tokenize": {"vocabulary": 320},
        "train": {
            **_LOOP,
            **{"width": 16, "heads": 2, "feed_forward": 16, "warmup_steps": 2},
            **{"encoder_layers": 1, "decoder_layers": 1},
        },
        "decode": {"precision": "float32"},
    },
    "bart": {
        "tokenize": {"source_tokens": 64, "target_tokens": 32},
        "train": _LOOP,
        "decode": {"precision": "float32"},
    },
    "lstm": _RECURRENT,
    "repeat_lstm": _RECURRENT,
    "word2vec": {"tokenize": {"min_count": 1}, "train": {"dimensions": 8, "epochs": 2}},
}


def task_of(kind):
    return "summarize" if kind == "bart" else KINDS[kind].tasks[0]


def rows_for(kind):
    return synthetic_pairs(48) if task_of(kind) == "translate" else news(48)


def inputs_for(kind):
    return (
        ["the", "council", "voted"]
        if task_of(kind) == "embed"
        else [s for s, _ in rows_for(kind)[:3]]
    )


def train_tiny(kind, folder):
    settings = _SETTINGS.get(kind, {})
    if kind == "bart":
        write_tiny_bart(folder / "tiny-bart")
        settings = {**settings, "tokenize": {**settings["tokenize"], "pretrained": "tiny-bart"}}
    splits = write_splits(folder / "splits", rows_for(kind))
    with chdir(folder):
        return train_model(folder, kind, task_of(kind), splits, **settings)


if __name__ == "__main__":
    for kind in KINDS:
        stored = FIXTURES / f"format-{FORMAT}" / kind
        if not stored.exists():
            with tempfile.TemporaryDirectory() as scratch:
                shutil.copytree(train_tiny(kind, Path(scratch))[0].path, stored)
            texts = inputs_for(kind)
            expected = dict(zip(texts, open_model(stored).predict(texts), strict=True))
            stored.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")
