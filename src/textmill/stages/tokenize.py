from textmill.files import write_json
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
    )
    write_json(artifacts.token_figures, pipeline.kind.tokenize(job))
