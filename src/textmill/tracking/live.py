"""Loss curves while training runs, written by a process of their own.

So training neither waits for MLflow nor fails with it, and when training is killed that process
sees its input end, and closes the run.
"""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

from textmill.environment import collect_garbage_seldom
from textmill.project.layout import Project
from textmill.training.history import Epoch


@dataclass(frozen=True)
class LiveRun:
    pipe: IO[bytes]

    def epoch(self, epoch: Epoch) -> None:
        self.send(epoch=asdict(epoch))

    def finished(self, model_digest: str) -> None:
        self.send(status="FINISHED", model=model_digest)

    def send(self, **message: object) -> None:
        with suppress(BrokenPipeError):
            self.pipe.write(json.dumps(message, default=float).encode() + b"\n")


@contextmanager
def live_run(
    project: Project, pipeline: str, inputs: str, parameters: Mapping[str, Any]
) -> Iterator[LiveRun]:
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True
    ) as writer:
        assert writer.stdin is not None
        run = LiveRun(writer.stdin)
        places = {"root": str(project.root), "home": str(project.home)}
        run.send(**places, pipeline=pipeline, inputs=inputs, parameters=parameters)
        try:
            yield run
        except Exception:
            run.send(status="FAILED")
            raise


def _write(messages: Iterator[dict[str, Any]], start: dict[str, Any]) -> None:
    from textmill.tracking.store import MODEL, PIPELINE, RECORD, TRAINING, open_store

    with open_store(Project(Path(start["root"]), Path(start["home"]))) as store:
        store.close_abandoned_runs()
        tags = {PIPELINE: start["pipeline"], TRAINING: start["inputs"]}
        unfinished = (run for run in store.runs(tags) if RECORD not in run.data.tags)
        run = store.start_run(start["pipeline"], tags, next(unfinished, None))
        store.log_parameters(run, start["parameters"])
        status = "KILLED"
        for message in messages:
            if "epoch" in message:
                store.log_epochs(run, [Epoch(**message["epoch"])])
            if "model" in message:
                store.set_tags(run, {MODEL: message["model"]})
            status = message.get("status", status)
        store.client.set_terminated(run.info.run_id, status)


if __name__ == "__main__":
    from textmill.errors import UserError

    collect_garbage_seldom()
    lines = map(json.loads, sys.stdin)
    try:
        if first := next(lines, None):
            _write(lines, first)
    except (OSError, UserError) as error:
        print(f"{error}\nTraining goes on, and is recorded once it is scored.", file=sys.stderr)
