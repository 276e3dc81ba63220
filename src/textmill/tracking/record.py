"""The MLflow run for what `artifacts/NAME/` holds, however it came to be there."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from filelock import FileLock
from mlflow.entities import Run

from textmill.data.splits import Splits
from textmill.errors import UserError
from textmill.evaluation.judge import read_predictions
from textmill.files import digest, read_json, write_json
from textmill.models.folder import ModelFolder
from textmill.project import versions
from textmill.project.layout import Artifacts, Project
from textmill.project.pipeline import flatten
from textmill.project.provenance import Provenance, outputs_digest
from textmill.tracking.pyfunc import write_mlflow_files
from textmill.tracking.store import COMPLETE, MODEL, PIPELINE, RECORD, Store
from textmill.training.checkpoints import Checkpoints
from textmill.training.history import read_history

WEIGHTS = "textmill.weights"  # the same for one trained model, whatever data or beam it meets
METRIC = "textmill.metric"
SAMPLES = 100


def record(store: Store, pipeline: str) -> Run:
    """Find the run, or complete the one that training opened, or make one."""
    artifacts = store.project.artifacts(pipeline)
    provenance = _provenance(artifacts)
    key = {PIPELINE: pipeline, RECORD: digest(artifacts.provenance)}
    with FileLock(Project(store.project.home).state / "record.lock"):
        store.close_abandoned_runs()
        run = next(store.runs(key), None)
        if run is not None and COMPLETE in run.data.tags:
            return run
        model = ModelFolder(artifacts.model)
        if run is None:
            trained = store.runs({PIPELINE: pipeline, MODEL: model.digest})
            run = next((run for run in trained if RECORD not in run.data.tags), None)
        run = store.start_run(pipeline, key | _tags(store.project, model, provenance), run)
        try:
            _log(store, run, pipeline, provenance)
            if _provenance(artifacts) != provenance:
                raise UserError(f"artifacts/{pipeline} changed while it was being recorded.")
        except UserError:
            store.client.set_terminated(run.info.run_id, "FAILED")
            raise
        store.client.set_terminated(run.info.run_id, "FINISHED")
        store.set_tags(run, {COMPLETE: "true"})
    for checkpoints in Checkpoints.of_model(store.project.checkpoints(pipeline), model.digest):
        shutil.rmtree(checkpoints.folder)
    return store.client.get_run(run.info.run_id)


def provenance_of(store: Store, run: Run) -> Provenance:
    return Provenance.model_validate(read_json(store.artifact(run, "inputs/provenance.json")))


def _provenance(artifacts: Artifacts) -> Provenance:
    if artifacts.provenance.exists():
        provenance = Provenance.model_validate(read_json(artifacts.provenance))
        if provenance.outputs_digest == outputs_digest(artifacts):
            return provenance
    raise UserError(
        f"The scores in {artifacts.folder} are not its model's. Run `textmill retrain`."
    )


def _tags(project: Project, model: ModelFolder, provenance: Provenance) -> dict[str, str]:
    behaviour = model.manifest.model_dump_json(exclude={"format", "train", "data_digest"})
    tags = {
        MODEL: model.digest,
        WEIGHTS: digest(behaviour),
        METRIC: provenance.metric,
        "textmill.version": provenance.version,
        "dvc.data": versions.data_hash(project),
        "mlflow.loggedArtifacts": json.dumps([{"path": "predictions.json", "type": "table"}]),
    }
    head = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    if commit := subprocess.run(head, cwd=project.home, capture_output=True, text=True).stdout:
        tags["mlflow.source.git.commit"] = commit.strip()
    return tags


def _log(store: Store, run: Run, pipeline: str, provenance: Provenance) -> None:
    project, run_id = store.project, run.info.run_id
    artifacts = project.artifacts(pipeline)
    model = ModelFolder(artifacts.model)
    store.log_parameters(run, {**provenance.parameters, "decode": model.decoding()})
    store.log_epochs(run, read_history(artifacts.history))
    scores = read_json(artifacts.metrics)
    baselines = scores.pop("baselines").items()
    figures = {
        **scores,
        # The deciding score only, under a name that the UI lists after the model's own.
        "trivial": {name: {provenance.metric: own[provenance.metric]} for name, own in baselines},
        "tokens": read_json(artifacts.token_figures),
        "rows": read_json(artifacts.splits / "summary.json"),
    }
    numbers = {k: v for k, v in flatten(figures).items() if isinstance(v, int | float)}
    store.log_figures(run, numbers)

    with tempfile.TemporaryDirectory() as scratch:
        _gather(Path(scratch), project, artifacts, provenance)
        store.client.log_artifacts(run_id, scratch)
    store.client.log_artifacts(run_id, str(artifacts.model), "model")
    if artifacts.attachments.is_dir():
        store.client.log_artifacts(run_id, str(artifacts.attachments), "attachments")
    for checkpoints in Checkpoints.of_model(project.checkpoints(pipeline), model.digest):
        for file in checkpoints.improved_files():
            store.client.log_artifact(run_id, str(file), "checkpoints")


def _gather(out: Path, project: Project, artifacts: Artifacts, provenance: Provenance) -> None:
    """The run's small files. docs/record.md lists them."""
    copies = {
        "metrics.json": artifacts.metrics,
        "history.csv": artifacts.history,
        "outputs.jsonl": artifacts.outputs,
        "inputs/provenance.json": artifacts.provenance,
        **{f"inputs/resources/{name}": project.resources / name for name in provenance.resources},
        "data/validation.json": artifacts.validation / "summary.json",
        "data/expectations.json": artifacts.validation / "expectations.json",
        "data/rejected.csv": artifacts.validation / "rejected.csv",
        "data/splits.json": artifacts.splits / "summary.json",
        "data/profile.json": artifacts.profile,
    }
    for name, file in copies.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, out / name)

    splits = Splits(artifacts.splits)
    keys = [splits.read(split, ["key"])["key"] for split in ("train", "valid")]
    if artifacts.start.seen.exists():
        keys.append(np.load(artifacts.start.seen))
    np.save(out / "data" / "seen.npy", np.unique(np.concatenate(keys)))

    predictions = read_predictions(artifacts.outputs)
    samples = predictions[:: max(1, len(predictions) // SAMPLES)][:SAMPLES]
    rows = [[row.source, "\n".join(row.references), row.output] for row in samples]
    write_json(
        out / "predictions.json", {"columns": ["source", "reference", "output"], "data": rows}
    )
    write_mlflow_files(out / "model")
