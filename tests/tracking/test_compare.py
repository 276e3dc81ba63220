import json
import shutil

import pytest
from support.bart import write_tiny_bart
from support.command import textmill
from support.library import train_model, write_splits
from support.notices import notices, notices_project, write_table
from support.topics import topic_lines, train_vectors

from textmill.errors import UserError
from textmill.files import read_json
from textmill.project.layout import Project
from textmill.tracking.compare import DataFile, compare
from textmill.tracking.store import open_store


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    splits = write_splits(folder / "splits", notices(100))
    return [
        str(train_model(folder / kind, kind, "summarize", splits, decode={"sentences": 1})[0].path)
        for kind in ("lead", "ranker")
    ]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return notices_project(tmp_path_factory)


def data_file(path, rows):
    return DataFile([write_table(path, rows)], "text", "summary", {})


def test_two_folders_are_compared_on_a_file_with_no_project(models, tmp_path):
    table = write_table(tmp_path / "new.csv", notices(40, seed=1))
    printed = textmill("compare", *models, "--data", table, cwd=tmp_path)
    lines = [line.split() for line in printed.stdout.splitlines()]
    assert ["model", "lead", "ranker"] in lines
    assert [line[-1] for line in lines if line[:1] == ["rougeLsum"]] == ["B"]
    assert f"{models[1]} is better by rougeLsum, on 40 rows" in printed.stdout
    assert f"No run here tells which rows {models[0]} trained on" in printed.stderr


def test_the_order_only_turns_the_difference_round(models, tmp_path):
    data = data_file(tmp_path / "new.csv", notices(40, seed=1))
    there, back = (compare(None, *pair, data=data).scores for pair in (models, models[::-1]))
    assert list(there) == ["rougeLsum", "rouge1", "rouge2", "rougeL"]
    for name, score in there.items():
        assert score.low < score.difference == score.b - score.a < score.high
        assert (back[name].low, back[name].high) == pytest.approx((-score.high, -score.low))
        assert (score.better, back[name].better) == ("b", "a")


def test_a_model_is_no_better_than_itself(models, tmp_path):
    same = compare(None, models[0], models[0], data=data_file(tmp_path / "a.csv", notices(20, 1)))
    assert same.parameters == {}
    assert {(s.low, s.high, s.better) for s in same.scores.values()} == {(0, 0, None)}


def test_word_vectors_are_compared_only_with_their_like(models, tmp_path):
    vectors = [str(train_vectors(tmp_path / str(n), epochs=n)[0].path) for n in (1, 4)]
    (tmp_path / "new.txt").write_text("\n".join(topic_lines(50, seed=5)), encoding="utf-8")
    data = DataFile([tmp_path / "new.txt"], None, None, {})
    comparison = compare(None, *vectors, data=data)
    assert comparison.parameters == {"train.epochs": ("1", "4")}
    assert comparison.scores["word_accuracy"].b > 0
    with pytest.raises(UserError, match="is a model to summarize"):
        compare(None, vectors[0], models[0], data=data)


def test_a_pretrained_model_is_compared_with_no_doubt_about_its_rows(models, tmp_path, caplog):
    name = f"hf:{write_tiny_bart(tmp_path / 'bart')}"
    rows = [(f"Note {n} is short. It ends here.", f"Note {n} is short.") for n in range(12)]
    comparison = compare(None, name, models[0], data=data_file(tmp_path / "new.csv", rows))
    assert comparison.parameters["model"] == ("bart", "lead")
    assert comparison.scores["rougeLsum"].b == 100
    assert f"{name} trained on" not in caplog.text


def test_too_few_rows_or_none_are_refused(models, tmp_path):
    with pytest.raises(UserError, match="a comparison needs 10"):
        compare(None, *models, data=data_file(tmp_path / "few.csv", notices(5, seed=1)))
    assert "--data FILE" in textmill("compare", *models, cwd=tmp_path, status=2).stderr


@pytest.mark.ci
def test_two_runs_get_the_figures_that_the_gate_got(project):
    result = json.loads(textmill("compare", "main-1", "main-2", "--json", cwd=project).stdout)
    with open_store(Project(project)) as store:
        verdict = read_json(store.artifact(store.find_run("main-2"), "gate/verdict.json"))
    score = result["scores"][result["metric"]]
    assert [score[key] for key in ("a", "b", "low", "high")] == pytest.approx(
        [verdict[key] for key in ("rival", "candidate", "low", "high")]
    )
    assert result["rows_left_out"] > 0
    assert result["parameters"]["clean.test_share"] == ["0.1", "0.2"]


@pytest.mark.ci
def test_a_copied_folder_is_still_not_scored_on_its_training_rows(project, tmp_path):
    with open_store(Project(project)) as store:
        copy = shutil.copytree(store.artifact(store.find_run("main-1"), "model"), tmp_path / "old")
        by_name = compare(store, "main@1", "main")
        assert compare(store, str(copy), "main@latest").scores == by_name.scores
        everything = data_file(tmp_path / "all.csv", notices(300))
        assert compare(store, str(copy), "main", data=everything).rows == by_name.rows
