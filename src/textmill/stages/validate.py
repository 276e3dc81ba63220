from textmill.data.validate import validate
from textmill.files import write_json
from textmill.project.data_cache import file_hashes
from textmill.stages.stage import Stage


def run(stage: Stage) -> None:
    pipeline, artifacts = stage.pipeline, stage.artifacts
    folder = stage.project.data / pipeline.data.folder
    artifacts.validation.mkdir(parents=True, exist_ok=True)
    validate(folder, pipeline.task, pipeline.data, artifacts.validation)
    write_json(artifacts.data_files, file_hashes(stage.project, folder))
