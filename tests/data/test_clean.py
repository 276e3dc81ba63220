import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.library import write_splits

from textmill.data.clean import clean, hashed_split, source_key
from textmill.data.parquet import writing_rows
from textmill.data.profile import Profile
from textmill.data.settings import CleanSettings, DataSettings
from textmill.data.splits import Splits
from textmill.errors import UserError
from textmill.files import digest, read_json
from textmill.text.clean import CleaningRules

SPLITS = ("train", "valid", "test")


def numbered(count):
    return [(f"Satz {n}.", f"Sentence {n}.") for n in range(count)]


@pytest.fixture(scope="module")
def cleaned(tmp_path_factory):
    def run(train, task="translate", valid=(), test=(), **values):
        folder = tmp_path_factory.mktemp("clean")
        with writing_rows(folder / "rows.parquet", "split", "string") as writer:
            for split, pairs in {"test": test, "valid": valid, "train": train}.items():
                for source, target in pairs:
                    writer.add(source, target, split)
        splits = Splits(folder / "out")
        clean(folder / "rows.parquet", task, CleanSettings(**values), splits)
        return splits

    return run


def places(splits):
    return {source: split for split in SPLITS for source in splits.read(split).source}


def test_rows_are_cleaned_and_add_up(cleaned):
    more = [("Satz  0.", "Sentence 0."), ("<br />", "x"), ("a&amp;b", "c<i>d")]
    splits = cleaned(numbered(1000) + more)
    summary = read_json(splits.folder / "summary.json")
    assert summary["dropped"] == {"duplicate": 1, "no word after cleaning": 1}
    assert summary["rows"] == {split: len(splits.read(split)) for split in SPLITS}
    assert summary["rows_read"] == sum(summary["rows"].values()) + 2 == 1003
    assert 70 < summary["rows"]["valid"] < 130
    assert 70 < summary["rows"]["test"] < 130
    assert splits.examples(places(splits)["a&b"])[-1].references == ("c d",)
    profile = Profile.model_validate(read_json(splits.folder / "profile.json"))
    assert profile.rows == summary["rows"]["train"]
    assert digest(splits.folder) == digest(cleaned(numbered(1000) + more).folder)


def test_one_source_is_in_one_split_however_it_is_written(cleaned):
    found = places(cleaned(numbered(200) + [(f"SATZ {n}!", "Other.") for n in range(200)]))
    assert all(found[f"Satz {n}."] == found[f"SATZ {n}!"] for n in range(200))


def test_keys_stay_as_they_are_between_versions():
    # Champions are compared on rows that neither trained on, told by these keys.
    assert source_key("Abc!") == 0xBA7816BF8F01CFEA - 2**64


@settings(max_examples=10)
@given(st.lists(st.tuples(st.text().map("x{}".format), st.just("y"))), st.randoms())
def test_added_data_moves_no_old_row(cleaned, added, random):
    rows = numbered(60) + added
    random.shuffle(rows)
    assert places(cleaned(numbered(60))).items() <= places(cleaned(rows)).items()


@given(st.integers(-(2**63), 2**63 - 1), st.floats(0, 0.3), st.floats(0, 0.3), st.floats(0, 0.3))
def test_a_larger_share_takes_only_training_rows(key, valid, test, more):
    was = hashed_split(key, valid, test)
    for split, now in {
        "valid": hashed_split(key, valid + more, test),
        "test": hashed_split(key, valid, test + more),
    }.items():
        assert now == was or (was, now) == ("train", split)


def test_a_given_split_replaces_the_hashed_one_and_is_not_trained_on(cleaned):
    splits = cleaned(numbered(200), test=[("satz 1", "One."), ("Neu.", "New.")])
    assert splits.read("test").source.tolist() == ["satz 1", "Neu."]
    found, hashed = places(splits), places(cleaned(numbered(200)))
    del hashed["Satz 1."]
    assert "Satz 1." not in found
    assert all(found[source] == split.replace("test", "train") for source, split in hashed.items())
    assert read_json(splits.folder / "summary.json")["dropped"] == {"in the given test set": 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"test_share": 0}, "test set is empty.*clean.test_share"),
        ({"valid_share": 0}, "valid set is empty.*clean.valid_share"),
        ({"test": [("<br>", "x")]}, "test set is empty.*into test/"),
        ({"valid": numbered(100)}, "train set is empty.*100 dropped: in the given valid set"),
    ],
)
def test_an_empty_split_says_what_to_do(cleaned, arguments, message):
    with pytest.raises(UserError, match=message):
        cleaned(numbered(100), **arguments)


@pytest.mark.parametrize("lines", [1, 30])
def test_a_small_corpus_is_all_trained_on(cleaned, lines):
    splits = cleaned([(f"line {n}", "") for n in range(lines)] * 200, "embed")
    assert [len(splits.read(split)) for split in SPLITS] == [lines] * 3
    assert read_json(splits.folder / "summary.json")["copied_from_train"] == ["valid", "test"]


def test_very_long_lines_are_trained_on_whole(cleaned):
    long = [f"{n} " + "ab " * 49_998 + "end" for n in range(20)]
    splits = cleaned([(text, "") for text in long + [f"line {n}" for n in range(200)]], "embed")
    assert splits.read("train").source.tolist()[:20] == long
    assert read_json(splits.folder / "summary.json")["copied_from_train"] == []


def test_settings():
    for folder in ("", "..", "a/b", "a\\b", "${x}"):
        with pytest.raises(UserError, match=r"data\.folder cannot be"):
            DataSettings.parse({"folder": folder}, "data")
    assert CleanSettings(markup=False).rules == CleaningRules(markup=False)
    with pytest.raises(UserError, match="add up to less than 1"):
        CleanSettings.parse({"valid_share": 0.5, "test_share": 0.5}, "clean")


def test_sources_that_differ_in_punctuation_keep_their_own_references(tmp_path):
    rows = [("Ja?", "Yes?"), ("Ja.", "Yes."), ("Ja.", "Yeah."), ("3.5 l", "3.5"), ("35 l", "35")]
    examples = write_splits(tmp_path, rows).examples("test")
    assert {example.source: example.references for example in examples} == {
        "Ja?": ("Yes?",),
        "Ja.": ("Yes.", "Yeah."),
        "3.5 l": ("3.5",),
        "35 l": ("35",),
    }
