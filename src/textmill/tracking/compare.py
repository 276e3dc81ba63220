"""Any two runs or models, scored on the same rows."""

import logging
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mlflow.entities import Run

from textmill.data.clean import source_key
from textmill.data.inputs import screen_inputs
from textmill.data.parquet import writing_rows
from textmill.data.splits import Example, Splits
from textmill.errors import UserError
from textmill.evaluation.both import Score, score_both
from textmill.evaluation.judge import default_judge
from textmill.evaluation.report.content import differing_parameters
from textmill.evaluation.settings import GateSettings
from textmill.evaluation.verdict import FEWEST_ROWS
from textmill.files import read_json
from textmill.models.folder import Manifest, ModelFolder
from textmill.models.model import open_model
from textmill.project.parameters import Parameters
from textmill.project.pipeline import Pipeline, flatten
from textmill.settings import Task
from textmill.text.clean import CleaningRules, clean_text, has_word
from textmill.tracking.gate import unseen_rows
from textmill.tracking.resolve import find_run, model_folder
from textmill.tracking.store import COMPLETE, MODEL, Store, pipeline_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DataFile:
    """Rows to compare on, in place of a pipeline's test rows."""

    paths: list[Path]
    source: str | None
    target: str | None
    options: Mapping[str, object]  # other `data` parameters


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    parameters: dict[str, tuple[str | None, str | None]]  # those that differ
    pipeline: str | None  # whose settings scored them and, unless a file was given, whose rows
    rows: int
    rows_left_out: int  # since either model trained on them
    level: float
    metric: str  # the one of the scores that decides
    scores: dict[str, Score]


@dataclass(frozen=True)
class _Side:
    reference: str
    folder: ModelFolder
    run: Run | None


def compare(
    store: Store | None, a: str, b: str, name: str | None = None, data: DataFile | None = None
) -> Comparison:
    """`name` is a pipeline. Outside a project there is no `store`, and `data` is needed."""
    sides = [_side(store, reference) for reference in (a, b)]
    runs = [side.run for side in sides if side.run]
    # A pretrained model that was never trained further takes on its rival's task.
    manifest = max((side.folder.manifest for side in sides), key=_was_trained)
    pipeline = _pipeline(store, name, runs, required=data is None) if store else None
    task = pipeline.task if pipeline else manifest.task
    for side in sides:
        _check_task(side, task)

    if data:
        examples = _read(data, task, manifest.cleaning)
    else:
        assert store and pipeline
        examples = _test_rows(store, pipeline.name)
    unseen = [examples[row] for row in unseen_rows(store, runs, examples)] if store else examples
    if len(unseen) < FEWEST_ROWS:
        raise UserError(
            f"Of {len(examples):,} rows, {len(unseen)} are new to both models, and a comparison "
            f"needs {FEWEST_ROWS}. Give others with --data FILE."
        )
    for side in sides:
        if side.run is None and _was_trained(side.folder.manifest):
            log.warning("No run here tells which rows %s trained on.", side.reference)

    judge = pipeline.judge if pipeline else default_judge(task)
    level = (pipeline.gate if pipeline else GateSettings.parse({}, "gate")).level
    first, second = (judge.score_rows(open_model(side.folder.path), unseen) for side in sides)
    parameters = (_parameters(side, store if len(runs) == 2 else None) for side in sides)
    return Comparison(
        a=a,
        b=b,
        parameters=differing_parameters(*parameters),
        pipeline=pipeline.name if pipeline else None,
        rows=len(unseen),
        rows_left_out=len(examples) - len(unseen),
        level=level,
        metric=judge.metric,
        scores=score_both(judge, first, second, unseen, level),
    )


def _side(store: Store | None, reference: str) -> _Side:
    """A folder's run is known by the model's digest, wherever the folder has been copied to."""
    folder = ModelFolder(model_folder(reference, store.project.root if store else None))
    if store is None:
        return _Side(reference, folder, None)
    runs = list(store.runs({MODEL: folder.digest, COMPLETE: "true"}))
    with suppress(UserError):
        named = find_run(store, reference).info.run_id
        runs.sort(key=lambda run: run.info.run_id != named)
    return _Side(reference, folder, runs[0] if runs else None)


def _was_trained(manifest: Manifest) -> bool:
    return manifest.kind != "bart" or bool(manifest.data_digest)


def _pipeline(store: Store, name: str | None, runs: list[Run], required: bool) -> Pipeline | None:
    """The one named, or else that of the first run, or else the only one."""
    parameters = Parameters(store.project)
    own = (pipeline_of(run) for run in runs)
    name = name or next((each for each in own if each in parameters.names), None)
    if name is None and not required:
        return None
    if name is None and len(parameters.names) != 1:
        raise UserError(
            f"Say whose test rows to use with --on NAME ({', '.join(parameters.names)}), or give "
            "--data FILE."
        )
    return parameters.pipeline(parameters.one(name))


def _check_task(side: _Side, task: Task) -> None:
    manifest = side.folder.manifest
    if manifest.task != task and (_was_trained(manifest) or task == "embed"):
        raise UserError(
            f"{side.reference} is a model to {manifest.task}, and cannot be compared on rows to "
            f"{task}."
        )


def _test_rows(store: Store, name: str) -> list[Example]:
    splits = Splits(store.project.artifacts(name).splits)
    if not splits.path("test").exists():
        raise UserError(f"{name} has no test rows yet. Run `textmill retrain {name}`.")
    return splits.examples("test")


def _read(data: DataFile, task: Task, rules: CleaningRules) -> list[Example]:
    screening = screen_inputs(data.paths, task, data.source, data.target, data.options)
    with tempfile.TemporaryDirectory() as scratch:
        splits = Splits(Path(scratch))
        with writing_rows(splits.path("test"), "key", "int64") as writer:
            for _, _, row in screening.rows():
                source, target = clean_text(row.source, rules), clean_text(row.target, rules)
                if not row.fault and has_word(source) and (task == "embed" or has_word(target)):
                    writer.add(source, target, source_key(source))
        if screening.has_too_many_rejects:
            raise screening.too_many_rejects()
        for example in screening.examples:
            log.warning("Rejected %s", example)
        return splits.examples("test")


def _parameters(side: _Side, store: Store | None) -> dict[str, str]:
    """What made the model. Only a run knows how its data was read and split."""
    manifest = side.folder.manifest
    own = {
        "task": manifest.task,
        "model": manifest.kind,
        "training data": manifest.data_digest[:8] or None,
        "clean": manifest.cleaning.model_dump(),
        "tokenize": manifest.tokenize,
        "train": manifest.train,
        "decode": side.folder.decoding(),
    }
    values = flatten(own)
    if store and side.run:
        recorded = side.run.data.params.items()
        values |= {key: value for key, value in recorded if key.startswith(("data.", "clean."))}
        splits = read_json(store.artifact(side.run, "data/splits.json"))
        values["training rows"] = splits["rows"]["train"]
    return {key: str(value) for key, value in values.items()}
