"""The model that a training goes on from, under `train.start_from: champion`.

Stages know it only as `starting_run`, a parameter that DVC tracks. The flow moves that to the
champion when training is due anyway, or each promotion would make the next run train again.
"""

import logging
import shutil
from pathlib import Path

from mlflow.entities import ViewType

from textmill.data.splits import Splits
from textmill.errors import UserError
from textmill.models.folder import ModelFolder
from textmill.project.changes import apply_changes
from textmill.project.layout import Project, Start
from textmill.project.pipeline import Pipeline
from textmill.tracking.gate import unseen_rows
from textmill.tracking.registry import Registry
from textmill.tracking.store import Store, open_store

log = logging.getLogger(__name__)


def choose_start(store: Store, pipeline: Pipeline) -> None:
    champion = Registry(store, pipeline.name).champion_run() if pipeline.starts_from else None
    chosen = None
    if champion:
        manifest = ModelFolder(store.artifact(champion, "model")).manifest
        test = Splits(store.project.artifacts(pipeline.name).splits).examples("test")
        obstacle = pipeline.other_tokenizer(manifest) or pipeline.other_network(manifest)
        if len(unseen_rows(store, [champion], test)) < len(test):
            obstacle = obstacle or "it has seen some of today's test rows"
        if obstacle:
            log.warning("Training starts afresh, and not from the champion: %s.", obstacle)
        else:
            log.info("Training goes on from %s.", champion.info.run_name)
            chosen = champion.info.run_id
    elif pipeline.starts_from and _kept_copy(store.project, pipeline.heading.starting_run):
        return
    apply_changes(store.project, [pipeline.name], {"starting_run": chosen})


def fetch_start(project: Project, run_id: str, start: Start) -> None:
    if kept := _kept_copy(project, run_id):
        shutil.copytree(kept, start.folder)
        return
    with open_store(project) as store:
        if not store.client.search_runs(
            [store.experiment_id], f"run_id = '{run_id}'", ViewType.ALL
        ):
            raise UserError(
                f"starting_run is {run_id}, which this project's MLflow store lacks. "
                "`textmill retrain` chooses another."
            )
        run = store.client.get_run(run_id)
        model = ModelFolder(store.artifact(run, "model"))
        shutil.copytree(model.tokenizer, start.model / "tokenizer")
        for file in (model.manifest_file, model.weights_file):
            shutil.copyfile(file, start.model / file.name)
        shutil.copyfile(store.artifact(run, "data/seen.npy"), start.seen)


def _kept_copy(project: Project, run_id: str | None) -> Path | None:
    """A restored project has a store of its own, so `restore` leaves the model among its files."""
    return project.resources / run_id if run_id and (project.resources / run_id).is_dir() else None
