"""Freeing the disk of what no champion, recent run or git commit needs."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mlflow.entities import Run

from textmill.environment import cache_folder
from textmill.files import read_json
from textmill.project.layout import Project
from textmill.project.versions import repository
from textmill.tracking.record import provenance_of
from textmill.tracking.store import COMPLETE, MODEL, PIPELINE, Store, all_pages

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Freed:
    what: str
    files: int
    megabytes: float


def free_disk(store: Store, keep: int, dry_run: bool) -> list[Freed]:
    """`keep` is how many of each pipeline's latest runs stay whole, beside every champion."""
    project = store.project
    with project.locked():
        kept, old = _kept_and_old(store, keep)
        data = {md5 for run in kept for md5 in provenance_of(store, run).data_files.values()}
        # Champions that another MLflow store knows of are champions all the same.
        data.update(md5 for pin in project.pins.glob("*.json") for md5 in read_json(pin).values())
        unused = {run.data.tags[MODEL] for run in old} - {run.data.tags[MODEL] for run in kept}
        found = {
            "checkpoints of old runs": [
                store.artifact(run, "checkpoints") for run in old if store.is_on_disk(run)
            ],
            "checkpoints of abandoned trainings": list(_abandoned_checkpoints(project)),
            "converted old models": [
                path for model in unused for path in cache_folder().glob(f"*/{model}-*")
            ],
            "DVC's cache": _unused_in_cache(project, data),
        }
        return [_delete(what, paths, dry_run) for what, paths in found.items()]


def _kept_and_old(store: Store, keep: int) -> tuple[list[Run], list[Run]]:
    search = partial(store.client.search_model_versions, f"name LIKE '{store.name}.%'")
    champions = {version.run_id for version in all_pages(search)}
    kept = [store.client.get_run(run_id) for run_id in champions]
    old: list[Run] = []
    newer: Counter[str] = Counter()
    for run in store.runs({COMPLETE: "true"}):
        if run.info.run_id not in champions:
            is_trial = "mlflow.parentRunId" in run.data.tags
            (old if is_trial or newer[run.data.tags[PIPELINE]] >= keep else kept).append(run)
        newer[run.data.tags[PIPELINE]] += 1
    return kept, old


def _abandoned_checkpoints(project: Project) -> Iterator[Path]:
    """All but each pipeline's latest, which may be running or about to resume."""
    for pipeline in project.checkpoints("").glob("*"):
        yield from sorted(pipeline.iterdir(), key=lambda folder: folder.stat().st_mtime)[:-1]


def _unused_in_cache(project: Project, data: set[str]) -> list[Path]:
    with repository(project) as repo, repo.lock:
        cache = repo.cache.local
        if not Path(cache.path).resolve().is_relative_to(project.root):
            log.warning(
                "DVC's cache is left alone: it lies outside the project, and may be shared."
            )
            return []
        objects = repo.used_objs(all_commits=True, all_experiments=True, force=True)
        used = data | {info.value for infos in objects.values() for info in infos}
        return [Path(cache.oid_to_path(md5)) for md5 in cache.all() if md5 not in used]


def _delete(what: str, paths: list[Path], dry_run: bool) -> Freed:
    files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
    freed = Freed(what, len(files), sum(file.stat().st_size for file in files) / 1e6)
    for path in [] if dry_run else paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return freed
