import shutil

import numpy as np
from safetensors.numpy import save_file

from textmill.errors import UserError
from textmill.evaluation.judge import EvaluateJob, read_predictions
from textmill.files import read_json, write_json
from textmill.project.layout import STAGES
from textmill.project.provenance import Provenance, outputs_digest
from textmill.project.versions import locked_stage
from textmill.stages.stage import Stage
from textmill.tracking.record import record
from textmill.tracking.report import attach_report
from textmill.tracking.store import open_store
from textmill.version import __version__


def run(stage: Stage) -> None:
    pipeline, artifacts = stage.pipeline, stage.artifacts
    _check_earlier_stages_used_these_parameters(stage)
    artifacts.attachments.mkdir(parents=True, exist_ok=True)
    job = EvaluateJob(
        model=artifacts.model,
        splits=stage.splits,
        split=pipeline.heading.score_on,
        predictions=read_predictions(artifacts.outputs),
        resources=stage.project.resources,
        attachments=artifacts.attachments,
    )
    judge = pipeline.judge
    evaluation = judge.evaluate(job)
    metrics = {"baselines": evaluation.baselines, "signatures": evaluation.signatures}
    write_json(artifacts.metrics, {**evaluation.scores, **metrics})
    counts = {name: np.ascontiguousarray(rows) for name, rows in evaluation.counts.items()}
    save_file(counts, artifacts.counts)
    provenance = Provenance(
        version=__version__,
        # The gate's settings change no output.
        parameters={key: value for key, value in pipeline.values().items() if key != "gate"},
        data_files=read_json(artifacts.data_files),
        resources=list(pipeline.resource_files().values()),
        metric=judge.metric,
        outputs_digest=outputs_digest(artifacts),
    )
    write_json(artifacts.provenance, provenance.model_dump())

    stage.check_inputs_held_still()
    with open_store(stage.project) as store:
        shutil.copyfile(attach_report(store, record(store, pipeline.name)), artifacts.report)


def _check_earlier_stages_used_these_parameters(stage: Stage) -> None:
    """An edit between two stages would otherwise be recorded as what made the model."""
    name = stage.pipeline.name
    for earlier in STAGES[:-1]:
        used = locked_stage(stage.project, earlier, name).get("params", {}).get("params.yaml", {})
        for key, value in used.items():
            if stage.parameters.written(name).get(key.split(".")[2]) != value:
                raise UserError(f"{key} changed since {earlier} ran. Run it again.")
