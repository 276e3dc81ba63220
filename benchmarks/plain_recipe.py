"""Train `repeat_lstm` in plain Keras on Tatoeba until its test BLEU is the one given, or for 45
epochs. Prints the time, epoch and score of its best epoch. Scoring is not timed."""

import json
import sys
import tempfile
import time
from pathlib import Path

import textmill  # noqa: F401  (turns oneDNN on before TensorFlow loads)

# isort: split
import keras
import numpy as np
import psutil
from recurrent import prepare, read_rows, train_keras

from textmill.evaluation.bleu import PlainBleu
from textmill.models.recurrent.tokenize import read_codec
from textmill.text.tokenizer import END, PAD


class Scoring(keras.callbacks.Callback):
    def __init__(self, folder, enough):
        source, self.target = read_codec(folder)
        self.references = read_rows("repeat_lstm", "test").groupby("source")["target"].agg(tuple)
        rows = map(source.framed, source.tokenizer.encode(list(self.references.index)))
        self.sources = np.array([row + [PAD] * (source.limit - len(row)) for row in rows])
        self.enough, self.started, self.epochs = enough, psutil.Process().create_time(), []

    def on_epoch_end(self, epoch, logs):
        ended, metric = time.time(), PlainBleu("13a")
        rows = [[*row, END] for row in self.model(self.sources).numpy().argmax(-1).tolist()]
        words = [[word for word in row[: row.index(END)] if word != PAD] for row in rows]
        counts = metric.count(self.target.tokenizer.decode(words), list(self.references))
        score = metric.reduce(counts.sum(0))
        print(f"Epoch {epoch + 1}: {score:.1f}, val_loss {logs['val_loss']:.3f}", file=sys.stderr)
        self.epochs.append((score, ended - self.started, epoch + 1))
        self.model.stop_training = score >= self.enough
        self.started += time.time() - ended


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        prepare("repeat_lstm", Path(scratch), reviews=0)
        scoring = Scoring(Path(scratch), float(sys.argv[1]))
        train_keras("repeat_lstm", Path(scratch), lambda _: None, 45, [scoring])
    print(json.dumps(max(scoring.epochs)))
