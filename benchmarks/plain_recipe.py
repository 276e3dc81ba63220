"""Train `repeat_lstm` in plain Keras on Tatoeba. Prints its best epoch's time and test BLEU."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from recurrent import prepare, read_rows, train_keras

from textmill.evaluation.bleu import PlainBleu
from textmill.models.recurrent.tokenize import read_codec
from textmill.text.tokenizer import END, PAD

if __name__ == "__main__":
    import keras

    with tempfile.TemporaryDirectory() as scratch:
        folder, ends = Path(scratch), []
        prepare("repeat_lstm", folder, reviews=0)
        stop = keras.callbacks.EarlyStopping(patience=3, restore_best_weights=True)
        model = train_keras("repeat_lstm", folder, lambda _: ends.append(time.time()), 70, [stop])
        source, target = read_codec(folder)

    references = read_rows("repeat_lstm", "test").groupby("source")["target"].agg(tuple)
    rows = [source.framed(ids) for ids in source.tokenizer.encode(list(references.index))]
    table = np.array([row + [PAD] * (source.limit - len(row)) for row in rows])
    written = [[*row, END] for row in model.predict(table, verbose=0).argmax(-1).tolist()]
    outputs = target.tokenizer.decode([[i for i in r[: r.index(END)] if i] for r in written])
    metric = PlainBleu("13a")
    score = metric.reduce(metric.count(outputs, list(references)).sum(0))
    print(json.dumps([ends[stop.best_epoch] - psutil.Process().create_time(), score]))
