"""Documents whose summary is their third sentence, and a project that has found that out."""

import csv
import random
import shutil

from support.command import textmill

MARKUP = '<script>window.ran=1</script><img src="pixel.png" onerror="window.ran=1"><b>bold</b>'
HEBREW = "הספרייה סגורה היום"
_built = []


def notices(count, seed=0):
    chance = random.Random(seed)
    words = [a + b for a in ("ka", "lo", "mi", "nu", "pe", "ro") for b in ("dal", "fen", "sut")]

    def sentence(*start):
        return " ".join([*start, *chance.choices(words, k=6)]).capitalize() + "."

    rows = []
    for number in range(count):
        summary = sentence(HEBREW if number % 2 else "notice", MARKUP)
        rows.append((" ".join([sentence(), sentence(), summary, sentence()]), summary))
    return rows


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "summary"), *rows])
    return path


def notices_project(tmp_path_factory):
    """A copy of a project in which main-1 (lead) was champion, and main-2 (ranker) beat it.

    The second run held out more rows, some of which the first had trained on.
    """
    if not _built:
        folder = tmp_path_factory.mktemp("notices")
        table = write_table(folder / "notices.csv", [*notices(300), (f"{MARKUP} rejected", "")])
        options = ["--task", "summarize", "--source", "text", "--target", "summary"]
        options += ["--data", table, "--model", "lead", "--set", "clean.markup=false"]
        project = folder / "notices"
        textmill("init", project, *options)
        textmill("retrain", cwd=project)
        textmill("retrain", "--set", "model=ranker", "--set", "clean.test_share=0.2", cwd=project)
        _built.append(project)
    return shutil.copytree(_built[0], tmp_path_factory.mktemp("copy") / "notices")
