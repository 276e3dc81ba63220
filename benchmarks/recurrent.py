"""An epoch of `lstm` and `repeat_lstm`, beside the same networks in plain Keras with fixed padding.

Both sides get the same ids, sizes, optimizer, batch size and oneDNN setting, each in its own
process. The epoch timed is the second, with its validation, so neither side's tracing counts.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import data_folder, measure

from textmill.data.splits import Splits
from textmill.models.kind import TokenizeJob, TrainJob
from textmill.models.kinds import find_kind
from textmill.models.recurrent.tokenize import read_codec
from textmill.models.seq2seq.encoding import read_pairs
from textmill.text.clean import CleaningRules, clean_text
from textmill.training.checkpoints import Checkpoints
from textmill.training.pairs import Pairs, Rows

TASKS = {"lstm": "summarize", "repeat_lstm": "translate"}


def read_rows(kind, split):
    if kind == "lstm":
        rows = pd.read_csv(data_folder() / f"reviews/split/{split}.csv", keep_default_na=False)
        rows = pd.DataFrame({"source": rows["Text"], "target": rows["Summary"]})
    else:
        file = data_folder() / f"tatoeba/first10k/{split}.tsv"
        pairs = [line.split("\t") for line in file.read_text(encoding="utf-8").splitlines()]
        rows = pd.DataFrame(pairs, columns=["target", "source"])
    rules = CleaningRules()
    return rows.map(lambda text: clean_text(text, rules)).assign(key=range(len(rows)))


def prepare(kind, folder, reviews):
    """Vocabularies come from all the training rows, even where only a slice is trained on."""
    splits, implementation = Splits(folder), find_kind(kind, TASKS[kind])
    for split in ("train", "valid"):
        read_rows(kind, split).to_parquet(splits.path(split))
    settings = implementation.tokenize_settings()
    implementation.tokenize(TokenizeJob(TASKS[kind], splits, settings, folder, folder, folder))
    if kind == "lstm":
        for split, count in {"train": reviews, "valid": reviews // 8}.items():
            pairs = read_pairs(folder, split)
            sides = (pairs.source, pairs.target)
            heads = (Rows(s.ids[: s.lengths[:count].sum()], s.lengths[:count]) for s in sides)
            Pairs(*heads).save(folder / f"{split}.safetensors")


def train_textmill(kind, folder, on_epoch):
    implementation = find_kind(kind, TASKS[kind])
    settings = implementation.tokenize_settings(), implementation.train_settings(epochs=2)
    kept = Checkpoints(folder / "checkpoints")
    implementation.train(
        TrainJob(TASKS[kind], Splits(folder), *settings, folder, folder, kept, on_epoch)
    )


def train_keras(kind, folder, on_epoch, epochs=2, callbacks=()):
    import keras
    from keras import layers

    source, target = read_codec(folder)

    def arrays(split):
        pairs = read_pairs(folder, split)
        tables = (side.padded(np.arange(len(pairs)))[0] for side in (pairs.source, pairs.target))
        sources, targets = (
            np.pad(table, [(0, 0), (0, side.limit - table.shape[1])])
            for table, side in zip(tables, (source, target), strict=True)
        )
        # The plain repeat-vector recipe has no markers: padding ends its outputs.
        if kind == "repeat_lstm":
            return sources, targets[:, 1:-1]
        return [sources, targets[:, :-1]], targets[:, 1:]

    words = keras.Input((source.limit,), dtype="int32")
    if kind == "lstm":
        previous = keras.Input((target.limit - 1,), dtype="int32")
        x = layers.Embedding(source.tokenizer.size, 500)(words)
        for _ in range(2):
            x = layers.LSTM(500, return_sequences=True)(x)
        _, *state = layers.LSTM(500, return_state=True)(x)
        x = layers.Embedding(target.tokenizer.size, 500)(previous)
        x = layers.LSTM(500, return_sequences=True)(x, initial_state=state)
        inputs, optimizer = [words, previous], "rmsprop"
    else:
        x = layers.LSTM(512)(layers.Embedding(source.tokenizer.size, 512, mask_zero=True)(words))
        x = layers.LSTM(512, return_sequences=True)(layers.RepeatVector(target.room)(x))
        inputs, optimizer = words, "adam"
    model = keras.Model(inputs, layers.Dense(target.tokenizer.size, activation="softmax")(x))
    model.compile(optimizer, "sparse_categorical_crossentropy")
    model.fit(
        *arrays("train"),
        validation_data=arrays("valid"),
        batch_size=200,
        epochs=epochs,
        verbose=0,
        callbacks=[
            keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, _: on_epoch(epoch)),
            *callbacks,
        ],
    )


TRAINERS = {"textmill": train_textmill, "keras": train_keras}


def second_epoch(side, kind, folder):
    ends = []
    TRAINERS[side](kind, folder, lambda _: ends.append([time.perf_counter(), time.process_time()]))
    return np.subtract(ends[1], ends[0]).tolist()


def compare(kind, reviews):
    with tempfile.TemporaryDirectory() as folder:
        prepare(kind, Path(folder), reviews)
        seconds = {}
        for side in TRAINERS:
            run = measure(sys.executable, __file__, kind, "--side", side, "--folder", folder)
            seconds[side], processor = json.loads(run.output)
            print(
                f"{kind:12} {side:9} {seconds[side]:6.2f} s an epoch "
                f"({processor:.2f} s of processor time), {run.peak_gib:.1f} GiB"
            )
    print(f"{kind:12} {seconds['keras'] / seconds['textmill']:.2f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", nargs="?", choices=TASKS)
    parser.add_argument("--reviews", type=int, default=1600, help="rows that `lstm` trains on")
    parser.add_argument("--side", choices=TRAINERS, help=argparse.SUPPRESS)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        print(json.dumps(second_epoch(options.side, options.kind, options.folder)))
    else:
        for name in [options.kind] if options.kind else TASKS:
            compare(name, options.reviews)
