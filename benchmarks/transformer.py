"""The default model: its scores, and how soon it reaches those of its peers.

Training times run from the start of a process to its exit. Scores are on test rows.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import sacrebleu
from eole_peer import Eole
from harness import data_folder, measure
from projects import Project, multi30k, reviews, tatoeba

# Each tool trains afresh for ever longer, with a whole schedule, until it reaches the score.
TATOEBA_MINUTES = (0.16, 0.17, 0.18, 0.19, 0.2, 0.22, 0.25, 0.3, 0.5)
MULTI30K_MINUTES = (0.3, 0.34, 0.38, 0.42, 0.46, 0.5, 0.55, 0.6, 0.7, 0.8, 1, 1.5)
EOLE_STEPS = (1500, 1650, 1800, 2000, 2500)
PLAIN_RECIPE_BLEU = 19.2
TITLE_SCORES = ("rougeL", "rouge1", "rouge2", "distinct")


def multi30k_bleu(outputs: list[str]) -> float:
    references = (data_folder() / "multi30k" / "test_2016_flickr.en").read_text("utf-8")
    return sacrebleu.corpus_bleu(outputs, [references.splitlines()]).score


def time_to(
    wanted: float, metric: str, scratch: Path, data: list[object], budgets: tuple[float, ...]
) -> float:
    for minutes in budgets:
        project = Project.init(scratch / str(minutes), *data, "--minutes", minutes)
        seconds, score = project.timed_training(), project.scores[metric]
        print(f"textmill, --minutes {minutes}: {seconds:.1f} s, {metric} {score:.2f}")
        if score >= wanted:
            return seconds
    sys.exit(f"No budget reached {metric} {wanted}.")


def eole(scratch: Path) -> None:
    """Time to BLEU 35 on Multi30k, and then `predict` with models of one size."""
    source = data_folder() / "multi30k" / "test_2016_flickr.de"
    ours = time_to(35, "bleu", scratch, multi30k(), MULTI30K_MINUTES)
    for steps in EOLE_STEPS:
        peer = Eole(scratch / f"eole-{steps}", steps=steps)
        theirs, score = peer.train().seconds, multi30k_bleu(peer.predict(source, 4)[1])
        print(f"Eole, {steps} steps: {theirs:.1f} s, BLEU {score:.2f}")
        if score >= 35:
            break
    else:
        sys.exit("Eole never reached BLEU 35.")
    print(f"{theirs / ours:.1f} times as soon")

    size = {f"train.{key}": getattr(peer, key) for key in ("width", "encoder_layers")}
    size |= {"train.feed_forward": 2 * peer.width, "tokenize.vocabulary": peer.vocabulary}
    project = Project.init(scratch / "same-size", *multi30k(), "--minutes", 0.55, settings=size)
    project.stage("evaluate")
    for beam in (1, 4):
        command = ["predict", "main@latest", source, "--set", f"beam={beam}"]
        run = project.textmill(*command)
        exact = project.textmill(*command, "--set", "precision=float32")
        scores = [multi30k_bleu(each.output.splitlines()) for each in (run, exact)]
        other = min(peer.predict(source, beam, dtype)[0].seconds for dtype in ("fp32", "bf16"))
        print(
            f"Beam {beam}: {run.seconds:.2f} s against {other:.2f} s, {other / run.seconds:.1f} "
            f"times as fast; BLEU {scores[0]:.2f}, and {scores[1]:.2f} in float32"
        )


def plain(scratch: Path) -> None:
    """Time to the best BLEU of `repeat_lstm` in plain Keras, on Tatoeba's first 10,000."""
    ours = time_to(PLAIN_RECIPE_BLEU, "bleu_plain", scratch, tatoeba(), TATOEBA_MINUTES)
    peer = measure(sys.executable, Path(__file__).with_name("plain_recipe.py"), PLAIN_RECIPE_BLEU)
    score, theirs, epoch = json.loads(peer.output)
    print(f"Plain Keras, {epoch} epochs: {theirs:.1f} s, {score:.2f}")
    print(f"{theirs / ours:.1f} times as soon")


def report(label: str, project: Project, *metrics: str) -> None:
    run, scores = project.textmill("retrain"), project.scores
    baseline = max(own[metrics[0]] for own in scores["baselines"].values())
    figures = ", ".join(f"{name} {scores[name]:.1f}" for name in metrics)
    times = f"{project.estimate} | {run.seconds:.0f} s | {run.peak_gib:.1f} GiB"
    print(f"| {label} | {figures} | {baseline:.1f} | {times} |", flush=True)


def captions(scratch: Path) -> None:
    """Multi30k with default settings."""
    report("Multi30k", Project.init(scratch / "p", *multi30k()), "bleu", "chrf")


def phrases(scratch: Path) -> None:
    """Tatoeba's first 10,000 with default settings."""
    report("Tatoeba", Project.init(scratch / "p", *tatoeba()), "bleu_plain", "bleu", "chrf")


def titles(scratch: Path) -> None:
    """Review titles with default settings, on the given split."""
    folder = data_folder() / "reviews" / "split"
    files = [folder / "train.csv", "--valid", folder / "valid.csv", "--test", folder / "test.csv"]
    report("Review titles", Project.init(scratch / "p", *reviews(*files)), *TITLE_SCORES)


def raw_titles(scratch: Path) -> None:
    """The same from the whole file, which textmill splits."""
    project = Project.init(scratch / "p", *reviews(data_folder() / "reviews" / "Reviews.csv"))
    report("Review titles", project, *TITLE_SCORES)


def abstracts(scratch: Path) -> None:
    """Long sources: SciTLDR with default settings."""
    folder = data_folder() / "scitldr"
    files = ["--data", folder / "train.jsonl", "--valid", folder / "dev.jsonl"]
    options = ["--test", folder / "test.jsonl", "--source", "source", "--target", "target"]
    project = Project.init(scratch / "p", "--task", "summarize", *files, *options)
    report("SciTLDR", project, "rouge1", "rougeL")


def sizes(scratch: Path, counts: tuple[int, ...] = (1000, 10_000)) -> None:
    """Tatoeba's first pairs in both directions, with default settings."""
    lines = (data_folder() / "tatoeba" / "deu.txt").read_bytes().splitlines(keepends=True)
    for count in counts:
        (file := scratch / f"{count}.tsv").write_bytes(b"".join(lines[:count]))
        for direction, (source, target) in {"de-en": (2, 1), "en-de": (1, 2)}.items():
            options = ["--task", "translate", "--source", source, "--target", target]
            project = Project.init(scratch / f"{direction}-{count}", "--data", file, *options)
            report(f"{count:,} pairs, {direction}", project, "chrf", "bleu")


def all_pairs(scratch: Path) -> None:
    """The same on all of Tatoeba."""
    sizes(scratch, (169_197,))


def continued(scratch: Path) -> None:
    """After a tenth more of Tatoeba: going on from the champion, beside starting afresh."""
    lines = (data_folder() / "tatoeba" / "first10k" / "train.tsv").read_bytes().splitlines(True)
    (old := scratch / "old.tsv").write_bytes(b"".join(x for n, x in enumerate(lines) if n % 11))
    project = Project.init(scratch / "p", *tatoeba(old))
    project.textmill("retrain")
    print(f"Before: chrF {project.scores['chrf']:.2f}")
    (project.root / "data" / "main" / "new.tsv").write_bytes(b"".join(lines[::11]))
    for start in ("champion", "null"):
        whole = project.textmill("retrain", "--set", f"train.start_from={start}").seconds
        scores, training = project.scores, project.stage("train", force=True).seconds
        print(
            f"start_from {start}: chrF {scores['chrf']:.2f}, BLEU {scores['bleu']:.2f}, "
            f"train {training:.1f} s, retrain {whole:.1f} s"
        )


DEFAULTS = (captions, phrases, titles, raw_titles, abstracts, sizes, all_pairs)
ROWS = {row.__name__: row for row in (eole, plain, *DEFAULTS, continued)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; all by default")
    for name in parser.parse_args().rows or ROWS:
        if name not in ROWS:
            parser.error(f"There is no row {name}.")
        print(ROWS[name].__doc__, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            ROWS[name](Path(folder))
