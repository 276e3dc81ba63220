"""A run's report.html, made from what the run itself holds."""

import csv
import json
import tempfile
from itertools import islice
from pathlib import Path

from mlflow.entities import Run

from textmill.errors import UserError
from textmill.evaluation.judge import read_predictions
from textmill.evaluation.report.content import REJECTED_SHOWN, Champion, Contest, DataChecks, Report
from textmill.evaluation.report.page import render
from textmill.evaluation.verdict import Verdict
from textmill.files import read_json
from textmill.project.parameters import Parameters
from textmill.tracking.data_check import FINDINGS
from textmill.tracking.gate import RIVAL, VERDICT
from textmill.tracking.record import METRIC
from textmill.tracking.resolve import find_run
from textmill.tracking.store import COMPLETE, PIPELINE, Store
from textmill.training.history import read_history

_FILE = "report.html"
_WORD_MAP = "attachments/words.svg"


def attach_report(store: Store, run: Run) -> Path:
    """Log the report as the run now stands, and return its place on this machine."""
    run = store.client.get_run(run.info.run_id)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / _FILE
        file.write_text(render(_gather(store, run)), encoding="utf-8")
        store.client.log_artifact(run.info.run_id, str(file))
    return store.artifact(run, _FILE)


def find_report(store: Store, reference: str | None) -> Path:
    """Of the newest run by default. A pipeline's name alone stands for its newest, too."""
    if reference is None or reference in Parameters(store.project).names:
        tags = {COMPLETE: "true"} | ({PIPELINE: reference} if reference else {})
        run = next(store.runs(tags), None)
        if run is None:
            raise UserError("There is no scored run to report on. Run `textmill retrain`.")
    else:
        run = find_run(store, reference)
    return store.artifact(run, _FILE) if _has(store, run, _FILE) else attach_report(store, run)


def _has(store: Store, run: Run, path: str) -> bool:
    files = store.client.list_artifacts(run.info.run_id, path.rpartition("/")[0] or None)
    return any(file.path == path for file in files)


def _gather(store: Store, run: Run) -> Report:
    tags, rival = run.data.tags, run.data.tags.get(RIVAL)
    verdict, contests = None, []
    if _has(store, run, "gate/verdict.json"):
        verdict = Verdict(**read_json(store.artifact(run, "gate/verdict.json")))
        with store.artifact(run, "gate/rows.jsonl").open("rb") as rows:
            contests = [Contest(**json.loads(row)) for row in rows]
    elif VERDICT in tags:  # refused without a contest
        verdict = Verdict(False, tags[VERDICT], tags[METRIC])
    return Report(
        project=store.name,
        run=run.info.run_name,
        parameters=run.data.params,
        metric=tags[METRIC],
        metrics=read_json(store.artifact(run, "metrics.json")),
        history=read_history(store.artifact(run, "history.csv")),
        data=_data_checks(store, run),
        predictions=read_predictions(store.artifact(run, "outputs.jsonl")),
        verdict=verdict,
        contests=contests,
        champion=_champion(store, store.client.get_run(rival)) if rival else None,
        word_map=store.artifact(run, _WORD_MAP).read_bytes()
        if _has(store, run, _WORD_MAP)
        else None,
    )


def _champion(store: Store, run: Run) -> Champion:
    splits = read_json(store.artifact(run, "data/splits.json"))
    return Champion(run.info.run_name, run.data.params, splits["rows"]["train"])


def _data_checks(store: Store, run: Run) -> DataChecks:
    with store.artifact(run, "data/rejected.csv").open(encoding="utf-8-sig", newline="") as file:
        rejected = list(islice(csv.DictReader(file), REJECTED_SHOWN))
    return DataChecks(
        validation=read_json(store.artifact(run, "data/validation.json")),
        expectations=read_json(store.artifact(run, "data/expectations.json"))["results"],
        splits=read_json(store.artifact(run, "data/splits.json")),
        rejected=rejected,
        findings=json.loads(run.data.tags.get(FINDINGS, "[]")),
    )
