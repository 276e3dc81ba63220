"""A corpus whose right word vectors are known: each line keeps to one topic."""

import random

from support.library import train_model, write_splits

TOPICS = [
    ["apple", "pear", "plum", "cherry", "grape", "melon", "lemon", "peach"],
    ["train", "tram", "bus", "ferry", "truck", "taxi", "bicycle", "plane"],
    ["violin", "cello", "flute", "oboe", "piano", "harp", "drum", "trumpet"],
    ["köln", "москва", "αθήνα", "दिल्ली", "القاهرة", "서울", "l'aquila", "007"],
]


def topic_lines(count, seed=0, topics=TOPICS):
    chance = random.Random(seed)
    return [" ".join(chance.choices(chance.choice(topics), k=10)) for _ in range(count)]


def text_splits(folder, train=None, valid=None, test=None):
    parts = (train or topic_lines(800), valid or topic_lines(60, 1), test or topic_lines(60, 2))
    return write_splits(folder / "splits", *([(line, "") for line in part] for part in parts))


def train_vectors(folder, splits=None, tokenize=None, on_epoch=lambda epoch: None, **train):
    return train_model(
        folder,
        "word2vec",
        "embed",
        splits or text_splits(folder),
        tokenize={"min_count": 1, **(tokenize or {})},
        train={"dimensions": 12, "epochs": 4, "subsample": 0, **train},
        on_epoch=on_epoch,
    )
