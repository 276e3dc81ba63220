"""Small projects, driven as a user drives them."""

import json
import os
import subprocess
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from support.command import textmill

from textmill import environment
from textmill.project.layout import Project
from textmill.project.parameters import Parameters

TINY_TRANSFORMER = {
    "tokenize.vocabulary": 600,
    "train.width": 64,
    "train.heads": 2,
    "train.feed_forward": 128,
    "train.encoder_layers": 1,
    "train.decoder_layers": 1,
    "train.dropout": 0.1,
    "train.batch_tokens": 400,
    "train.warmup_steps": 20,
    "train.learning_rate": 0.012,
    "train.epochs": 8,
}


def options(changes):
    return [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]


def write_pairs(path, pairs, header=("source", "target")):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{a}\t{b}\n" for a, b in [header, *pairs]), encoding="utf-8")
    return path


def news(count, start=0):
    """Texts whose summary is their one sentence about a vote, wherever that stands."""
    from textmill.project.starter import synthetic_pairs

    sentences = [english.replace("?", ".") for _, english in synthetic_pairs(4 * (start + count))]
    rows = []
    for number in range(start, start + count):
        *others, last = sentences[4 * number : 4 * number + 4]
        summary = f"The council voted on plan {number} and {last.lower()}"
        others.insert(number % 4, summary)
        rows.append((" ".join(others), summary))
    return rows


def user_environment(contacts, **extra):
    """As a user has it: none of textmill's own defaults. Outside contacts go to a file."""
    ours = {*environment._DEFAULTS, "MLFLOW_TRACKING_URI", "PREFECT_API_URL", "TEXTMILL_WEBHOOK"}
    return {
        **{name: value for name, value in os.environ.items() if name not in ours},
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "PYTHONPATH": str(Path(__file__).parent / "offline"),
        "OUTSIDE_CONTACTS": str(contacts),
        **extra,
    }


def wait_until(condition, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)
    return result


@dataclass
class Workspace:
    root: Path
    env: dict

    @classmethod
    def at(cls, root, **extra):
        return cls(root, user_environment(root.parent / "contacts.log", **extra))

    def init(self, pairs, task="translate", model="transformer", changes=None):
        file = write_pairs(self.root.parent / "pairs.tsv", pairs)
        columns = ["--source", "source", *(["--target", "target"] * (task != "embed"))]
        settings = ["--model", model, *options(changes or {})]
        textmill(
            "init", self.root, "--task", task, "--data", file, *columns, *settings, env=self.env
        )
        return self

    def textmill(self, *arguments, **keywords):
        return textmill(*arguments, cwd=self.root, env=self.env, **keywords)

    def json(self, *arguments):
        return json.loads(self.textmill(*arguments, "--json").stdout)

    def run(self, *command, status=0):
        result = subprocess.run(
            command, cwd=self.root, env=self.env, capture_output=True, text=True
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    def start(self, *command, log):
        with log.open("ab") as output:
            return subprocess.Popen(
                command,
                cwd=self.root,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def repro(self):
        """The stages that `dvc repro` ran."""
        lines = self.run("dvc", "repro").stdout.splitlines()
        return [line.split("'")[1] for line in lines if line.startswith("Running stage")]

    def artifacts(self, pipeline="main"):
        return Project(self.root).artifacts(pipeline)

    def weights(self, pipeline="main"):
        return (self.artifacts(pipeline).model / "weights.safetensors").read_bytes()

    @property
    def name(self):
        return Parameters(Project(self.root)).project_name

    @property
    def mlflow(self):
        from mlflow import MlflowClient

        from textmill.tracking.local import sqlite_uri

        uri = self.env.get("MLFLOW_TRACKING_URI") or sqlite_uri(Project(self.root).database)
        return MlflowClient(uri)

    def runs(self):
        """Oldest first."""
        experiment = self.mlflow.get_experiment_by_name(self.name)
        return self.mlflow.search_runs([experiment.experiment_id], order_by=["start_time"])

    def outside_contacts(self):
        log = Path(self.env["OUTSIDE_CONTACTS"])
        return log.read_text() if log.exists() else ""

    def processes(self):
        """Every living process that was started with this workspace's environment."""
        mark = self.env["OUTSIDE_CONTACTS"]
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("OUTSIDE_CONTACTS") == mark
        ]
