"""textmill's side of bart.py: an action's name and a JSON file of arguments in, JSON out."""

import json
import sys
import time
from pathlib import Path

import numpy as np

import textmill
from textmill.models.bart.pretrained import pretrained_folder
from textmill.models.bart.settings import BartTrain
from textmill.models.bart.tokenizer import BEGIN, END, BartTokenizer
from textmill.models.folder import ModelFolder
from textmill.models.transformer.architecture import Architecture
from textmill.training.batches import make_batch, plan_epoch
from textmill.training.pairs import Pairs, Rows


def summarize(name, batches, **decode):
    model = textmill.load(f"hf:{name}", **decode)
    outputs, seconds = [], []
    for texts in batches:
        start = time.perf_counter()
        outputs += model.predict(texts)
        seconds.append(time.perf_counter() - start)
    return {"outputs": outputs, "seconds": seconds}


def prepare(name, pairs, settings):
    from textmill.models.transformer.network import Transformer
    from textmill.training.step import Stepper

    folder = ModelFolder(pretrained_folder(name))
    sources, targets = map(BartTokenizer(folder.tokenizer).encode, zip(*pairs, strict=True))
    encoded = Pairs(
        Rows.of([[BEGIN, *ids[:510], END] for ids in sources]),
        Rows.of([[END, BEGIN, *ids[:125], END] for ids in targets]),
    )
    architecture = Architecture.read(folder.manifest.architecture)
    network = Transformer(architecture, folder.weights(), settings.dropout, settings.precision)
    return encoded, Stepper(network, settings)


def loss(name, pairs):
    encoded, stepper = prepare(name, pairs, BartTrain())
    batch = make_batch(encoded, np.arange(len(pairs)))
    return {"loss": stepper.loss([batch]) / len(batch.labels)}


def train(name, pairs, precision):
    settings = BartTrain(batch_rows=4, accumulate=2, precision=precision)
    encoded, stepper = prepare(name, pairs, settings)
    plan, seconds = plan_epoch(encoded, settings, epoch=1), []
    for step, first in enumerate(range(0, len(plan), 2), start=1):
        start = time.perf_counter()
        batches = [make_batch(encoded, rows) for rows in plan[first : first + 2]]
        stepper.update(batches, settings.learning_rate, step)
        seconds.append(time.perf_counter() - start)
    return {"seconds": seconds}


if __name__ == "__main__":
    action = {"summarize": summarize, "loss": loss, "train": train}[sys.argv[1]]
    print(json.dumps(action(**json.loads(Path(sys.argv[2]).read_text()))))
