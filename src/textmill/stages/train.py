import json
from pathlib import Path

from textmill.files import digest
from textmill.models.folder import Description, ModelFolder
from textmill.models.kind import TrainJob
from textmill.stages.stage import Stage
from textmill.tracking.live import live_run
from textmill.training.checkpoints import Checkpoints
from textmill.training.history import write_history


def run(stage: Stage) -> None:
    pipeline, artifacts = stage.pipeline, stage.artifacts
    # DVC keeps no empty folder, and some kinds need no tokenizer.
    artifacts.tokenizer.mkdir(exist_ok=True)
    values = {key: pipeline.values()[key] for key in ("task", "model", "tokenize", "train")}
    data_digest = digest(stage.splits.path("train"), stage.splits.path("valid"))
    source_code = sorted(Path(__file__).parents[1].rglob("*.py"))
    inputs = digest(data_digest, json.dumps(values), artifacts.tokens, *source_code)
    checkpoints = Checkpoints(stage.project.checkpoints(pipeline.name) / inputs)

    with live_run(stage.project, pipeline.name, inputs, values) as live:
        job = TrainJob(
            task=pipeline.task,
            splits=stage.splits,
            tokenize=pipeline.tokenize,
            settings=pipeline.train,
            tokenizer=artifacts.tokenizer,
            ids=artifacts.ids,
            checkpoints=checkpoints,
            on_epoch=live.epoch,
            start=_starting_model(stage),
        )
        trained = pipeline.kind.train(job)
        description = Description(
            task=pipeline.task,
            kind=pipeline.heading.model,
            cleaning=pipeline.clean.rules,
            tokenize=values["tokenize"],
            train=values["train"],
            architecture=trained.architecture,
            data_digest=data_digest,
        )
        folder = ModelFolder(artifacts.model)
        folder.write(description, artifacts.tokenizer, trained.weights)
        write_history(artifacts.history, trained.history)
        checkpoints.mark_finished(folder.digest)
        live.finished(folder.digest)


def _starting_model(stage: Stage) -> ModelFolder | None:
    model = ModelFolder(stage.artifacts.start.model)
    wanted = stage.pipeline.starts_from and model.path.exists()
    return model if wanted and not stage.pipeline.other_network(model.manifest) else None
