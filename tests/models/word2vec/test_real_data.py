import json

import pytest
from support.command import textmill

pytestmark = pytest.mark.ci


def test_the_indonesian_recipe_learns_and_a_worse_model_is_refused(real_data, tmp_path):
    news, project = real_data / "indonesian", tmp_path / "news"
    settings = (
        "tokenize.vocabulary=18000",
        "tokenize.min_count=1",
        f"tokenize.stop_words={news / 'stopwords.txt'}",
        "train.dimensions=256",
    )
    options = ("--task", "embed", "--data", news / "news.csv", "--source", "text")
    textmill("init", project, *options, *(f"--set={setting}" for setting in settings))
    assert "promoted" in textmill("retrain", cwd=project).stdout
    scores = json.loads((project / "artifacts/main/metrics.json").read_text())
    assert scores["word_accuracy"] > 5 * scores["baselines"]["frequency"]["word_accuracy"]
    assert "refused" in textmill("retrain", "--set", "train.epochs=1", cwd=project).stdout
    # Near "goal" (a score) is "goal" (the posts), and "yang" is a stop word.
    goal, stopped = textmill(
        "predict", "main", cwd=project, input="Gol\nyang\n"
    ).stdout.splitlines()
    assert "gawang" in goal.split()
    assert stopped == ""
