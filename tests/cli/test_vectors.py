import json

import pytest
from support.command import textmill
from support.topics import TOPICS, train_vectors


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train_vectors(tmp_path_factory.mktemp("vectors"))[0].path


def test_similar_prints_the_nearest_words(model):
    rows = json.loads(textmill("similar", model, "apple", "--json").stdout)
    assert {row["word"] for row in rows} == set(TOPICS[0][1:])
    assert rows == sorted(rows, key=lambda row: -row["similarity"])


def test_analogy_prints_a_table(model):
    lines = textmill("analogy", model, "apple", "bus", "pear", "-n", 1).stdout.splitlines()
    assert lines[0].split() == ["word", "similarity"]
    assert len(lines) == 3
    assert lines[2].split()[0] in TOPICS[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["aple"], "Close spellings: apple"), (["apple", "-n", 0], "1 neighbour or more")],
)
def test_a_wrong_query_is_explained(model, arguments, message):
    assert message in textmill("similar", model, *arguments, status=2).stderr


def test_export_replaces_a_file_only_when_told_to(model, tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("mine")
    assert "--force" in textmill("export", model, file, status=2).stderr
    assert file.read_text() == "mine"
    textmill("export", model, file, "--force")
    assert file.read_text(encoding="utf-8").startswith("32 12\n")


@pytest.mark.parametrize(
    ("name", "message"), [("vectors.csv", ".bin for binary"), ("file/v.txt", "Cannot write")]
)
def test_export_explains_a_name_that_will_not_do(model, tmp_path, name, message):
    (tmp_path / "file").touch()
    assert message in textmill("export", model, tmp_path / name, status=2).stderr
