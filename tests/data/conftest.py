import pytest

from textmill.data.checks import Screening
from textmill.data.files import files_in
from textmill.data.settings import DataSettings


@pytest.fixture(scope="session")
def folder_of(tmp_path_factory):
    """Makes a data folder from file names and their text or bytes."""

    def make(files):
        folder = tmp_path_factory.mktemp("dätä folder")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return make


class Read:
    def __init__(self, folder, task, settings):
        screening = Screening(files_in(folder), task, DataSettings(**settings))
        rows = list(screening.rows())
        self.pairs = [(row.source, row.target) for _, _, row in rows if not row.fault]
        self.splits = [split for _, split, row in rows if not row.fault]
        self.faults = {row.line: row.fault for _, _, row in rows if row.fault}
        self.not_read = screening.reader.files_not_read


@pytest.fixture(scope="session")
def read(folder_of):
    return lambda files, task="summarize", **settings: Read(folder_of(files), task, settings)
