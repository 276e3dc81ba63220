import hashlib

from textmill.data.validate import validate
from textmill.files import read_json, write_json
from textmill.stages.stage import Stage


def run(stage: Stage) -> None:
    pipeline, artifacts = stage.pipeline, stage.artifacts
    folder = stage.project.data / pipeline.data.folder
    artifacts.validation.mkdir(parents=True, exist_ok=True)
    validate(folder, pipeline.task, pipeline.data, artifacts.validation)

    # By these hashes DVC's cache gives the files back, whether or not anyone commits to git.
    hashes = {}
    for name in read_json(artifacts.validation / "summary.json")["files_read"]:
        with (folder / name).open("rb") as file:
            hashes[name] = hashlib.file_digest(file, "md5").hexdigest()
    write_json(artifacts.data_files, hashes)
