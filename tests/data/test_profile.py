import pytest

from textmill.data.profile import Profiler, held_out_share, profile_inputs
from textmill.data.settings import DataSettings
from textmill.errors import UserError


def test_a_profile_of_the_training_files(folder_of):
    files = {"a.tsv": "zh\tru\n你好世界\tПривет, мир\n是的\tДа\n空\t\n", "test/a.tsv": "a.\tb.\n"}
    profile = profile_inputs(folder_of(files), "translate", DataSettings())
    assert profile.rows == 2
    source, target = profile.source, profile.target
    assert (source.script, source.mean_words, source.p99_words) == ("Han", 3, 4)
    assert (target.script, target.mean_words, target.mean_characters) == ("Cyrillic", 1.5, 6.5)


def test_plain_text_has_no_target_and_a_long_line_counts_whole(folder_of):
    profile = profile_inputs(folder_of({"a.txt": "word " * 50_000}), "embed", DataSettings())
    assert profile.target is None
    assert profile.source.mean_words == pytest.approx(50_000, rel=0.01)


def test_data_without_a_usable_row(folder_of):
    with pytest.raises(UserError, match="No row of the data can be used"):
        profile_inputs(folder_of({"a.csv": "de,en\nJa.,\n"}), "translate", DataSettings())


def test_the_sample_of_large_data_is_even_and_the_profile_small():
    profiler = Profiler()
    for n in range(40_000):
        profiler.add(f"{'early' if n < 20_000 else 'later'} {'odd' if n % 2 else 'even'}", f"w{n}")
    profile = profiler.profile(with_target=True)
    expected = dict.fromkeys(["early", "later", "odd", "even"], 0.25)
    assert profile.source.common_words == pytest.approx(expected, abs=0.005)
    assert len(profile.model_dump_json()) < 10_000


def test_held_out_share():
    shares = list(map(held_out_share, [0, 50, 20_000, 29_000, 1_700_000]))
    assert shares == [0.1, 0.1, 0.1, 0.069, 0.0012]
