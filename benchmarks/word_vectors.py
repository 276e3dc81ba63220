"""Word vectors beside gensim's corpus_file mode: speed, scores, bytes and memory, on 2 threads.

python benchmarks/word_vectors.py [speed] [memory] [recipe] [--learning-rate RATE]
"""

import argparse
import gzip
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from harness import TEXTMILL, data_folder, measure, peer_python

SETTINGS = {"dimensions": 100, "window": 5, "negatives": 5, "epochs": 3, "threads": 2}

# gensim's own evaluators score both models, and its time is that of `train` alone.
GENSIM = """
import json, sys, time
from gensim.models import KeyedVectors, Word2Vec

corpus, ours, analogies, pairs, settings = sys.argv[1:]
settings = json.loads(settings)
model = Word2Vec(
    sg=1, vector_size=settings["dimensions"], window=settings["window"],
    negative=settings["negatives"], workers=settings["threads"],
    alpha=settings.get("learning_rate", 0.025),
)
model.build_vocab(corpus_file=corpus)
start = time.perf_counter()
model.train(corpus_file=corpus, total_words=model.corpus_total_words, epochs=settings["epochs"])
seconds = time.perf_counter() - start
scores = [
    (vectors.evaluate_word_analogies(analogies, restrict_vocab=30000)[0],
     vectors.evaluate_word_pairs(pairs)[1][0])
    for vectors in (model.wv, KeyedVectors.load_word2vec_format(ours, binary=True))
]
print(json.dumps([seconds, *scores]))
"""


def new_project(folder: Path, data: Path, settings: dict[str, object], *options: str) -> Path:
    """With an empty cache of its own, so that compiling the kernel is part of its time."""
    os.environ["TEXTMILL_CACHE"] = f"{folder}-cache"
    changes = (f"--set={key}={value}" for key, value in settings.items())
    measure(TEXTMILL, "init", folder, "--task", "embed", "--data", data, *options, *changes)
    return folder


def unpacked_wikipedia(scratch: Path) -> Path:
    corpus = scratch / "wikipedia.txt"
    with gzip.open(data_folder() / "english/wikipedia.txt.gz") as packed, corpus.open("wb") as file:
        shutil.copyfileobj(packed, file)
    return corpus


def speed(scratch: Path, train: dict[str, object]) -> None:
    english = data_folder() / "english"
    analogies, pairs = english / "questions-words.txt", english / "wordsim353.tsv"
    settings = {f"train.{key}": value for key, value in train.items()}
    settings |= {"evaluate.analogies": analogies, "evaluate.similarities": pairs}

    first = new_project(scratch / "first", english / "wikipedia.txt.gz", settings)
    whole = measure("dvc", "repro", cwd=first)
    second = new_project(scratch / "second", english / "wikipedia.txt.gz", settings)
    measure("dvc", "repro", "tokenize@main", cwd=second)
    training = measure("dvc", "repro", "train@main", cwd=second)
    weights = {
        (project / "artifacts/main/model/weights.safetensors").read_bytes()
        for project in (first, second)
    }

    exported = scratch / "vectors.bin"
    measure(TEXTMILL, "export", first / "artifacts/main/model", exported)
    arguments = (unpacked_wikipedia(scratch), exported, analogies, pairs, json.dumps(train))
    peer = measure(peer_python("gensim", "gensim==4.4.0"), "-c", GENSIM, *arguments)
    seconds, theirs, ours = json.loads(peer.output)

    print(f"gensim's training: {seconds:.1f} s, {peer.peak_gib:.2f} GiB")
    for name, run in (("The train stage", training), ("The whole dvc repro", whole)):
        ratio = seconds / run.seconds
        print(f"{name}: {run.seconds:.1f} s, {ratio:.1f}x, {run.peak_gib:.2f} GiB")
    for name, mine, other in zip(("Analogies", "WordSim-353"), ours, theirs, strict=True):
        print(f"{name}: {mine:.4f}, gensim {other:.4f}")
    print(f"Two runs give the same bytes: {len(weights) == 1}")
    print((first / "artifacts/main/metrics.json").read_text())


def memory(scratch: Path, train: dict[str, object]) -> None:
    """The corpus once and four times over, with the same vocabulary."""
    original = unpacked_wikipedia(scratch)
    for copies in (1, 4):
        corpus = scratch / f"{copies}.txt"
        with corpus.open("wb") as file:
            for copy in range(copies):
                with original.open("rb") as lines:
                    # The number keeps a copy from being dropped as a duplicate.
                    file.writelines(b"%d %s" % (copy, line) for line in lines)
        settings = {f"train.{key}": value for key, value in {**train, "epochs": 1}.items()}
        project = new_project(
            scratch / str(copies), corpus, {**settings, "tokenize.vocabulary": 70_000}
        )
        for stage in ("validate", "clean", "tokenize", "train", "evaluate"):
            peak = measure("dvc", "repro", f"{stage}@main", cwd=project).peak_gib
            print(f"{copies} times the corpus, {stage}: {peak:.2f} GiB", flush=True)


def recipe(scratch: Path, train: dict[str, object]) -> None:
    news = data_folder() / "indonesian"
    settings = {
        "tokenize.vocabulary": 18_000,
        "tokenize.min_count": 1,
        "tokenize.stop_words": news / "stopwords.txt",
        "train.dimensions": 256,
    }
    project = new_project(scratch / "news", news / "news.csv", settings, "--source", "text")
    print(f"The whole dvc repro: {measure('dvc', 'repro', cwd=project).seconds:.1f} s")
    print((project / "artifacts/main/metrics.json").read_text())
    for word in ("polisi", "rupiah", "gol"):
        near = measure(TEXTMILL, "similar", project / "artifacts/main/model", word, "--json")
        print(f"{word}:", *(row["word"] for row in json.loads(near.output)))


def main() -> None:
    parts = {part.__name__: part for part in (speed, memory, recipe)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--learning-rate", type=float, help="for both; else each has its default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        sys.exit(f"No such part: {', '.join(unknown)}")
    rate = {"learning_rate": arguments.learning_rate} if arguments.learning_rate else {}
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch), {**SETTINGS, **rate})


if __name__ == "__main__":
    main()
