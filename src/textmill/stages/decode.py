from textmill.evaluation.judge import default_judge, write_predictions
from textmill.models.folder import ModelFolder
from textmill.models.model import open_model
from textmill.stages.stage import Stage


def run(stage: Stage) -> None:
    pipeline, artifacts = stage.pipeline, stage.artifacts
    # With its default settings, so that asking for another score does not decode again.
    judge = default_judge(pipeline.task)
    folder = ModelFolder(artifacts.model)
    folder.write_decoding(
        pipeline.kind.settle_decoding(folder, pipeline.decode, stage.splits, judge.score_outputs)
    )
    predictions = judge.predict(open_model(folder.path), stage.splits, pipeline.heading.score_on)
    write_predictions(artifacts.outputs, predictions)
