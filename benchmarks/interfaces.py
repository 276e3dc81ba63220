"""Each command from start to exit, and `retrain` beside an empty Prefect flow."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from harness import TEXTMILL, data_folder, measure
from projects import Project, tatoeba

EMPTY_FLOW = """
import prefect
prefect.flow(lambda: None, name="empty")()
"""


def median_seconds(*command: object, cwd: Path) -> float:
    return statistics.median(measure(*command, cwd=cwd).seconds for _ in range(3))


def main(scratch: Path) -> None:
    project = Project.init(scratch / "phrases", *tatoeba(), settings={"train.epochs": 6})
    whole = project.textmill("retrain").seconds
    training = project.stage("train", force=True).seconds
    print(f"| `retrain`, less its stage `train` | {whole - training:.1f} s |")

    lines = (data_folder() / "multi30k" / "test_2016_flickr.de").read_text("utf-8").splitlines()
    pairs = (data_folder() / "tatoeba" / "deu.txt").read_text("utf-8").splitlines()
    inputs = {"one": lines[:1], "many": [pair.split("\t")[1] for pair in pairs[10_000:110_000]]}
    for name, texts in inputs.items():
        (scratch / name).write_text("\n".join(texts), encoding="utf-8")
    load = "import sys, textmill; textmill.load('main').predict(open(sys.argv[1]))"
    commands = {
        "`--help`": [TEXTMILL, "--help"],
        "`predict main`, one line": [TEXTMILL, "predict", "main", scratch / "one"],
        "The same in Python": [sys.executable, "-c", load, scratch / "one"],
        "`predict main`, 100,000 lines": [TEXTMILL, "predict", "main", scratch / "many"],
        "The same lines in Python": [sys.executable, "-c", load, scratch / "many"],
        "`check`, 169,197 pairs": [TEXTMILL, "check", data_folder() / "tatoeba" / "deu.txt"],
        "`runs`": [TEXTMILL, "runs"],
        "`compare`": [TEXTMILL, "compare", "main", "main@latest"],
        "`dvc repro`, nothing to do": ["dvc", "repro"],
        "`retrain`, nothing to do": [TEXTMILL, "retrain"],
        "An empty Prefect flow": [sys.executable, "-c", EMPTY_FLOW],
    }
    os.environ |= {"PREFECT_HOME": str(scratch / "prefect"), "DO_NOT_TRACK": "1"}
    os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
    for label, command in commands.items():
        print(f"| {label} | {median_seconds(*command, cwd=project.root):.2f} s |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
