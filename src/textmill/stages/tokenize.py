import shutil

from textmill.files import write_json
from textmill.models.folder import ModelFolder
from textmill.models.kind import TokenizeJob
from textmill.stages.stage import Stage


def run(stage: Stage) -> None:
    pipeline, artifacts = stage.pipeline, stage.artifacts
    artifacts.tokenizer.mkdir(parents=True, exist_ok=True)
    artifacts.ids.mkdir(exist_ok=True)
    job = TokenizeJob(
        task=pipeline.task,
        splits=stage.splits,
        settings=pipeline.tokenize,
        resources=stage.project.resources,
        tokenizer=artifacts.tokenizer,
        ids=artifacts.ids,
        inherited=_inherit_tokenizer(stage),
    )
    write_json(artifacts.token_figures, pipeline.kind.tokenize(job))


def _inherit_tokenizer(stage: Stage) -> bool:
    run_id, start = stage.pipeline.heading.starting_run, stage.artifacts.start
    if not run_id:
        return False
    from textmill.tracking.starting import fetch_start  # MLflow takes a second to import

    fetch_start(stage.project, run_id, start)
    model = ModelFolder(start.model)
    if stage.pipeline.other_tokenizer(model.manifest):
        shutil.rmtree(start.folder)
        return False
    shutil.copytree(model.tokenizer, stage.artifacts.tokenizer, dirs_exist_ok=True)
    return True
