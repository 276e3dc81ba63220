from textmill.data.clean import clean
from textmill.stages.stage import Stage


def run(stage: Stage) -> None:
    stage.splits.folder.mkdir(parents=True, exist_ok=True)
    clean(stage.artifacts.rows, stage.pipeline.task, stage.pipeline.clean, stage.splits)
