import csv

import pandas as pd
import pytest

from textmill.data.settings import DataSettings
from textmill.data.validate import validate
from textmill.errors import UserError
from textmill.files import digest, read_json

GOOD = "de\ten\n" + "".join(f"Satz {n}.\tSentence {n}.\n" for n in range(100))
BAD = f"=SUM(A1)\t\n?!\tWhat?\nJa.\t{'word ' * 50}\nlonely;@x\n"


def rejected(out):
    with (out / "rejected.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def unmet(out):
    results = read_json(out / "expectations.json")["results"]
    return [result["description"] for result in results if not result["success"]]


def test_every_row_is_kept_or_rejected_with_its_reason(folder_of, tmp_path):
    files = {"a.tsv": GOOD + BAD, "test/a.tsv": "de\ten\nJa.\tYes.\n", "a.pdf": ""}
    validate(folder_of(files), "translate", DataSettings(), tmp_path)
    rows = pd.read_parquet(tmp_path / "rows.parquet")
    assert rows[:2].to_numpy().tolist() == [
        ["Ja.", "Yes.", "test"],
        ["Satz 0.", "Sentence 0.", "train"],
    ]
    summary = read_json(tmp_path / "summary.json")
    assert (summary["rows_read"], summary["rows_kept"], len(rows)) == (105, 101, 101)
    assert sum(summary["rejected"].values()) == summary["rows_rejected"] == 4
    assert summary["files_read"] == ["test/a.tsv", "a.tsv"]
    assert list(summary["files_not_read"]) == ["a.pdf"]
    assert [(row["file"], row["line"], row["reason"]) for row in rejected(tmp_path)] == [
        ("a.tsv", "102", "the target is blank"),
        ("a.tsv", "103", "the source has no word"),
        ("a.tsv", "104", "the lengths differ by more than data.max_length_ratio"),
        ("a.tsv", "105", "too few cells"),
    ]
    verdict = read_json(tmp_path / "expectations.json")
    assert verdict["success"]
    counts = [result["result"].get("unexpected_count") for result in verdict["results"]]
    assert counts == [1, 1, 0, 1, 0, 1, None, 4]


def test_no_rejected_cell_runs_as_a_formula(folder_of, tmp_path):
    files = {"=a.tsv": GOOD + "=1+1\t\n @x\t\n-2\t\nfine;+3\t\n"}
    validate(folder_of(files), "translate", DataSettings(), tmp_path)
    assert [row["text"] for row in rejected(tmp_path)] == ["'=1+1", "'@x", "'-2", "fine;'+3"]
    assert rejected(tmp_path)[0]["file"] == "'=a.tsv"


def test_outputs_are_the_same_bytes_wherever_the_data_lies(folder_of, tmp_path):
    for out in "ab":
        validate(folder_of({"a.tsv": GOOD + BAD}), "translate", DataSettings(), tmp_path / out)
    assert digest(tmp_path / "a") == digest(tmp_path / "b")


def test_too_many_rejects_stop_the_run_and_are_listed(folder_of, tmp_path):
    folder = folder_of({"a.tsv": GOOD + BAD})
    with pytest.raises(UserError, match=r"(?s)4 of 104 rows.*a\.tsv, line 102.*rejected\.csv"):
        validate(folder, "translate", DataSettings(max_rejected_share=0.02), tmp_path)
    assert len(rejected(tmp_path)) == 4
    assert unmet(tmp_path) == ["at most 2% of rows are rejected"]
    assert not (tmp_path / "rows.parquet").exists()


@pytest.mark.parametrize("row", ["Ja.\t\n", "Ja.\n"])
def test_a_given_split_without_a_usable_row_stops_the_run(folder_of, tmp_path, row):
    folder = folder_of({"a.tsv": GOOD, "test/a.tsv": f"de\ten\n{row}"})
    with pytest.raises(UserError, match="No row of test/ can be used"):
        validate(folder, "translate", DataSettings(), tmp_path)


def test_data_in_which_no_row_can_be_parsed(folder_of, tmp_path):
    with pytest.raises(UserError, match="2 of 2 rows were rejected"):
        validate(folder_of({"a.csv": "de,en\nJa.\nNein.\n"}), "translate", DataSettings(), tmp_path)


def test_duplicates_and_long_summaries_warn_without_stopping(folder_of, tmp_path, caplog):
    folder = folder_of({"a.csv": "Text,Summary\n" + "Good,A tea that I like.\n" * 5})
    validate(folder, "summarize", DataSettings(), tmp_path)
    assert len(unmet(tmp_path)) == 2
    assert "swapped" in caplog.text


@pytest.mark.parametrize(
    ("task", "source", "target"),
    [
        (
            "translate",
            "塞翁失马，焉知非福。",
            "What looks like a misfortune may be a blessing in disguise.",
        ),
        ("translate", "是。", "That is indeed the case."),
        ("translate", "谢谢。", "အများကြီး ကျေးဇူးတင်ပါတယ်။"),
        ("summarize", "A long article. " * 20_000, "Short"),
    ],
    ids=["proverb", "one word", "burmese", "article"],
)
def test_legitimate_lengths_pass(read, task, source, target):
    assert read({"a.tsv": f"source\ttarget\n{source}\t{target}\n"}, task).faults == {}


def test_a_text_over_the_limit_is_rejected(read):
    faults = read({"a.tsv": GOOD}, max_characters=11).faults
    assert list(faults) == list(range(12, 102))
