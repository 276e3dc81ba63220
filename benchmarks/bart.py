"""BART beside transformers, on CNN/DailyMail. Name the rows to run, or none for all of them.

Each side runs in its own process, from bart_textmill.py and bart_transformers.py.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from harness import TEXTMILL, data_folder, measure, peer_python

import textmill
from textmill.evaluation.rouge import RougeLsum, RougeN
from textmill.models.bart.pretrained import pretrained_folder
from textmill.models.bart.tokenizer import BartTokenizer
from textmill.models.folder import ModelFolder
from textmill.text.clean import CleaningRules, clean_text, one_line

SUMMARIZER, BASE = "facebook/bart-large-cnn", "facebook/bart-base"
ROUGE = {"ROUGE-1": RougeN(1, True), "ROUGE-2": RougeN(2, True), "ROUGE-Lsum": RougeLsum(True)}


def run(side, action, **arguments):
    python = sys.executable
    if side == "transformers":
        python = peer_python("transformers", "torch==2.13.0", "transformers", "accelerate")
    with tempfile.NamedTemporaryFile("w", suffix=".json") as job:
        json.dump(arguments, job)
        job.flush()
        measured = measure(python, Path(__file__).with_name(f"bart_{side}.py"), action, job.name)
    return json.loads(measured.output.splitlines()[-1]) | {"peak_gib": measured.peak_gib}


def read_pairs(split):
    lines = (data_folder() / f"cnn_dailymail/{split}.jsonl").read_bytes().splitlines()
    rows = map(json.loads, lines)
    return [(one_line(clean_text(r["article"], CleaningRules())), r["highlights"]) for r in rows]


def fitting_pairs(count):
    """Articles that both sides treat alike: within the window, and longer than any summary."""
    tokenizer = BartTokenizer(ModelFolder(pretrained_folder(SUMMARIZER)).tokenizer)
    pairs = [p for p in read_pairs("test") if 200 < len(tokenizer.encode(p[:1])[0]) <= 1022]
    return zip(*pairs[:count], strict=True)


def compare_rouge(outputs, rivals, references):
    for name, metric in ROUGE.items():
        ours, theirs = (
            [100 * metric.compare(*pair) for pair in zip(texts, references, strict=True)]
            for texts in (outputs, rivals)
        )
        gaps = [a - b for a, b in zip(ours, theirs, strict=True)]
        margin = 1.96 * statistics.stdev(gaps) / len(gaps) ** 0.5
        print(
            f"  {name} {statistics.mean(ours):.2f} against {statistics.mean(theirs):.2f}: "
            f"{statistics.mean(gaps):+.2f} ± {margin:.2f}"
        )


def quality(options):
    articles, references = fitting_pairs(options.articles)
    job = {"name": SUMMARIZER, "batches": [articles]}
    theirs = run("transformers", "summarize", **job)["outputs"]
    print(f"The default beside transformers, on {len(articles)} articles:")
    compare_rouge(run("textmill", "summarize", **job)["outputs"], theirs, references)

    job["batches"] = [articles[:20]]
    ours = run("textmill", "summarize", **job, precision="float32")["outputs"]
    renormalized = run("transformers", "summarize", **job, renormalize_logits=True)["outputs"]
    for name, texts in {"its defaults": theirs, "renormalize_logits": renormalized}.items():
        same = sum(a == one_line(b) for a, b in zip(ours, texts, strict=False))
        print(f"float32 writes the text of transformers with {name}: {same} of {len(ours)}")


def speed(_):
    articles, _ = fitting_pairs(6)
    textmill.load(f"hf:{SUMMARIZER}")  # converts it, if that is still to do
    job = {"name": SUMMARIZER, "batches": [articles[:1], articles[1:2], articles[2:]]}
    ours, theirs = (run(side, "summarize", **job) for side in ("textmill", "transformers"))
    # The peer counts at its best: on a CPU a padded batch can be slower than one at a time.
    padded = run("transformers", "summarize", name=SUMMARIZER, batches=[articles[2:]], together=4)
    theirs["seconds"][2] = min(theirs["seconds"][2], *padded["seconds"])
    for name, index in {"One article, after a first": 1, "Four articles": 2}.items():
        own, rival = ours["seconds"][index], theirs["seconds"][index]
        print(f"{name}: {own:.2f} s against {rival:.2f} s, {rival / own:.1f}x")
    print(f"Peak memory: {ours['peak_gib']:.2f} GiB against {theirs['peak_gib']:.2f} GiB")


def loss(_):
    pairs = sorted(read_pairs("train")[:40], key=lambda pair: len(pair[0]))[::10]
    for side in ("textmill", "transformers"):
        value = run(side, "loss", name=BASE, pairs=pairs)["loss"]
        print(f"Loss of one padded batch, {side}: {value:.6f}")


def step(_):
    """Four updates of eight articles, of which the first is not timed."""
    job = {"name": BASE, "pairs": read_pairs("train")[:32]}
    for precision in ("float32", "bfloat16"):
        ours, theirs = (
            statistics.mean(run(side, "train", **job, precision=precision)["seconds"][1:]) / 8
            for side in ("textmill", "transformers")
        )
        print(f"{precision}: {ours:.3f} s an article against {theirs:.3f} s, {theirs / ours:.1f}x")


def tune(_):
    """Through the ordinary stages, for one epoch."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, files = Path(scratch), []
        sizes = {"data": ("train", None), "valid": ("validation", 24), "test": ("test", 80)}
        for option, (split, count) in sizes.items():
            file = folder / f"{split}.jsonl"
            rows = [{"article": a, "highlights": h} for a, h in read_pairs(split)[:count]]
            file.write_text("\n".join(map(json.dumps, rows)))
            files += [f"--{option}", file]
        columns = ["--source", "article", "--target", "highlights"]
        settings = ["--set", "train.epochs=1"]
        kind = ["--task", "summarize", "--model", "bart"]
        measure(TEXTMILL, "init", folder / "project", *kind, *files, *columns, *settings)
        retrained = measure(TEXTMILL, "retrain", cwd=folder / "project")
        print(retrained.output, f"Peak memory: {retrained.peak_gib:.1f} GiB", sep="")

        artifacts = folder / "project/artifacts/main"
        print((artifacts / "history.csv").read_text())
        lines = (artifacts / "outputs.jsonl").read_bytes().splitlines()
        rows = list(map(json.loads, lines))
        own = ModelFolder(artifacts / "model").manifest.architecture["generation"]
        lengths = {key: own[key] for key in ("min_length", "max_length")}
    sources, outputs = ([row[key] for row in rows] for key in ("source", "output"))
    for name, decode in {"as it is": {}, "with the same lengths": lengths}.items():
        untuned = textmill.load(f"hf:{BASE}", **decode).predict(sources)
        print(f"Tuned beside untuned {name}, on {len(rows)} articles:")
        compare_rouge(outputs, untuned, [row["references"][0] for row in rows])


ROWS = {row.__name__: row for row in (quality, speed, loss, step, tune)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="|".join(ROWS))
    parser.add_argument("--articles", type=int, default=20, help="how many to score for ROUGE")
    options = parser.parse_args()
    for name in options.rows or ROWS:
        ROWS[name](options)
