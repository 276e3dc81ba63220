import json

import pytest
from support.command import textmill


def rows(*arguments, cwd):
    lines = textmill("check", *arguments, "--rows", cwd=cwd).stdout.splitlines()
    return [(row["source"], row["target"]) for row in map(json.loads, lines)]


def test_rows_of_a_table(tmp_path):
    (tmp_path / "a, b $(x).txt").write_bytes("Hi.\tGrüß Gott!\n".encode("cp1252"))
    options = ["--source", 2, "--target", 1, "--encoding", "cp1252"]
    assert rows("a, b $(x).txt", *options, cwd=tmp_path) == [("Grüß Gott!", "Hi.")]


def test_rows_of_parallel_files(tmp_path):
    (tmp_path / "a.de").write_text("Zwei\u2028Teile.\n\n", encoding="utf-8")
    (tmp_path / "a.en").write_text("Two parts.\nLonely.\n")
    assert rows("a.de,a.en", cwd=tmp_path) == [("Zwei\u2028Teile.", "Two parts.")]
    assert rows("a.en", cwd=tmp_path) == [("Two parts.", ""), ("Lonely.", "")]


def test_long_sources_are_taken_for_texts_to_summarize(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"a": ["Long.", "word " * 99], "b": "Short"}))
    assert rows("a.jsonl", cwd=tmp_path) == [("Long." + " word" * 99, "Short")]
    refusal = textmill("check", "a.jsonl", "--task", "translate", "--rows", cwd=tmp_path, status=2)
    assert "a.jsonl, line 1: the lengths differ" in refusal.stderr


def test_the_verdict(tmp_path):
    (tmp_path / "a.csv").write_text("de,en\nJa.,Yes.\nNein.,\n")
    result = textmill("check", "a.csv", cwd=tmp_path)
    assert result.stdout.startswith("2 rows read, 1 kept, 1 rejected.")
    assert "a.csv, line 3: the target is blank" in result.stderr
    report = json.loads(textmill("check", "a.csv", "--json", cwd=tmp_path).stdout)
    assert report["rejected"] == {"the target is blank": 1}
    assert report["expectations"]["success"]


def test_a_missing_file(tmp_path):
    assert "gone.csv" in textmill("check", "gone.csv", cwd=tmp_path, status=2).stderr


@pytest.mark.ci
@pytest.mark.parametrize(
    ("file", "columns", "count"),
    [
        ("tatoeba/deu.txt", "--source 2 --target 1", 169_197),
        ("multi30k/val.de,multi30k/val.en", "", 1_014),
        ("reviews/Reviews.csv", "--source Text --target Summary", 18_188),  # 3 titles have no word
        ("cnn_dailymail/test.jsonl", "--source article --target highlights", 500),
        ("indonesian/news.csv", "--source text", 1_000),
    ],
)
def test_real_files_lose_no_row(real_data, file, columns, count):
    assert len(rows(file, *columns.split(), cwd=real_data)) == count
