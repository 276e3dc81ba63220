"""Rows to a model folder through the library alone, without a project."""

import hashlib

import pandas as pd

from textmill.data.splits import Splits
from textmill.models.folder import Description, ModelFolder
from textmill.models.kind import TokenizeJob, TrainJob
from textmill.models.kinds import find_kind
from textmill.text.clean import CleaningRules, plain
from textmill.training.checkpoints import Checkpoints


def write_splits(folder, train, valid=None, test=None):
    """Each split is a list of (source, target). Without its own rows, it has the training rows."""
    folder.mkdir(parents=True, exist_ok=True)
    splits = Splits(folder)
    for name, pairs in {"train": train, "valid": valid or train, "test": test or train}.items():
        rows = pd.DataFrame(pairs, columns=["source", "target"])
        hashes = (hashlib.md5(plain(source).encode()).digest()[:8] for source in rows.source)
        rows["key"] = [int.from_bytes(value, signed=True) for value in hashes]
        rows.to_parquet(splits.path(name))
    return splits


def train_model(
    folder, kind, task, splits, tokenize=None, train=None, decode=None, on_epoch=lambda epoch: None
):
    """Returns the model folder and what `train` gave. A second call in one folder resumes."""
    implementation = find_kind(kind, task)
    tokenize = implementation.tokenize_settings.parse(tokenize or {}, "tokenize")
    train = implementation.train_settings.parse(train or {}, "train")
    tokenizer, ids = folder / "tokenizer", folder / "ids"
    tokenizer.mkdir(parents=True, exist_ok=True)
    ids.mkdir(exist_ok=True)
    implementation.tokenize(TokenizeJob(task, splits, tokenize, folder, tokenizer, ids))
    checkpoints = Checkpoints(folder / "checkpoints")
    job = TrainJob(task, splits, tokenize, train, tokenizer, ids, checkpoints, on_epoch)
    trained = implementation.train(job)
    description = Description(
        task=task,
        kind=kind,
        cleaning=CleaningRules(),
        tokenize=tokenize.model_dump(mode="json"),
        train=train.model_dump(mode="json"),
        architecture=trained.architecture,
        data_digest="",
    )
    model = ModelFolder(folder / "model")
    model.write(description, tokenizer, trained.weights)
    model.write_decoding(implementation.decode_settings.parse(decode or {}, "decode"))
    return model, trained
