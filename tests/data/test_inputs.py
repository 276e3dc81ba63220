import zipfile

import pytest

from textmill.data.inputs import describe_inputs
from textmill.errors import UserError

FILES = {
    "deu.txt": "Hi.\tHallo!\n",
    "a.csv": "en,de\nHi.,Hallo!\n",
    "b.csv": "en,de\nHi.,Hallo!\n",
    "a.de": "Ja.",
    "a.en": "Yes.",
    "en/a.de": "Yes.",
}


@pytest.mark.parametrize(
    ("names", "task", "columns", "expected"),
    [
        ("deu.txt", "translate", ("2", "1"), {"source": 2, "target": 1, "header": False}),
        ("a.csv", "translate", ("de", "1"), {"source": "de", "target": 1}),
        (
            "a.de,a.en",
            "translate",
            (None, None),
            {"source": "de", "target": "en", "parallel": True},
        ),
        ("a.de", "embed", (None, None), {"source": None, "target": None}),
    ],
)
def test_parameters(folder_of, names, task, columns, expected):
    folder = folder_of(FILES)
    assert describe_inputs([folder / n for n in names.split(",")], task, *columns) == expected


def test_the_file_is_looked_at_in_the_encoding_that_was_set(folder_of):
    file = folder_of({"a.tsv": "Süß.\tSweet.\n".encode("utf-16")}) / "a.tsv"
    described = describe_inputs([file], "translate", 1, 2, {"encoding": "utf-16"})
    assert described == {"source": 1, "target": 2, "encoding": "utf-16", "header": False}


def test_parallel_files_in_one_archive(tmp_path, read):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("a.de", "a.en"):
            archive.writestr(name, FILES[name])
    settings = describe_inputs([tmp_path / "a.zip"], "translate", "en", "de")
    assert read({"a.zip": (tmp_path / "a.zip").read_bytes()}, **settings).pairs == [("Yes.", "Ja.")]


@pytest.mark.parametrize(
    ("names", "task", "columns", "message"),
    [
        ("gone.csv", "translate", (None, None), "Cannot read .*gone.csv"),
        ("a.csv,b.csv", "translate", (None, None), "not tables"),
        ("a.de,en/a.de", "translate", (None, None), "Name them apart"),
        ("a.de,a.en", "translate", ("1", "2"), "have no columns"),
        ("a.csv", "translate", ("0", "1"), "counted from 1"),
        ("a.csv", "embed", ("de", "en"), "Leave out --target"),
    ],
)
def test_mistakes(folder_of, names, task, columns, message):
    folder = folder_of(FILES)
    with pytest.raises(UserError, match=message):
        describe_inputs([folder / n for n in names.split(",")], task, *columns)
