import itertools
import os
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.library import train_model, write_splits

from textmill.data.profile import Profile, SideProfile
from textmill.errors import UserError
from textmill.models.model import open_model
from textmill.models.transformer.kind import TRANSFORMER

COLOURS = {"rot": "red", "blau": "blue", "grün": "green", "gelb": "yellow", "grau": "grey"}
ANIMALS = {"Hund": "dog", "Katze": "cat", "Vogel": "bird", "Fisch": "fish", "Pferd": "horse"}
SMALL = {"width": 32, "heads": 2, "feed_forward": 64, "encoder_layers": 1, "decoder_layers": 1}


def pairs():
    """The words change places, so a model must attend to translate rows that it has not seen."""
    rows = [
        (
            f"{a} {x} sieht {b} {y}.",
            f"{COLOURS[y]} {ANIMALS[b]} is seen by {COLOURS[x]} {ANIMALS[a]}.",
        )
        for a, x, b, y in itertools.product(ANIMALS, COLOURS, repeat=2)
    ]
    random.Random(0).shuffle(rows)
    return rows[:500], rows[500:550], rows[550:]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transformer")
    splits = write_splits(folder / "splits", *pairs())
    train = SMALL | {"epochs": 16, "batch_tokens": 300, "warmup_steps": 20, "learning_rate": 0.015}
    return train_model(folder, "transformer", "translate", splits, {"vocabulary": 500}, train)[0]


@pytest.mark.parametrize("decode", [{}, {"beam": 1}, {"precision": "float32"}])
def test_it_learns_to_translate_unseen_rows(model, decode):
    sources, references = zip(*pairs()[2], strict=True)
    outputs = open_model(model.path, decode).predict(sources)
    assert sum(map(str.__eq__, outputs, references)) >= 0.95 * len(references)


def test_max_tokens_limits_the_output(model):
    source, reference = pairs()[0][0]
    [output] = open_model(model.path, {"max_tokens": 2, "beam": 1}).predict([source])
    assert output.split() == reference.split()[:2]


def test_predicting_needs_no_tensorflow_even_before_the_export(model, tmp_path):
    script = (
        "import sys, pathlib; from textmill.models.model import open_model;"
        "print(*open_model(pathlib.Path(sys.argv[1])).predict(sys.argv[2:]));"
        "assert not {'tensorflow', 'keras', 'pandas'} & set(sys.modules)"
    )
    source, reference = pairs()[0][0]
    environment = {**os.environ, "TEXTMILL_CACHE": str(tmp_path)}
    command = [sys.executable, "-c", script, model.path, source]
    assert subprocess.check_output(command, env=environment, text=True).strip() == reference


@pytest.mark.parametrize("file", ["model.bin", "shared_vocabulary.json", "config.json"])
@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 40)])
def test_a_damaged_cache_is_made_again(model, tmp_path, monkeypatch, file, damage):
    monkeypatch.setenv("TEXTMILL_CACHE", str(tmp_path))
    source, reference = pairs()[0][0]
    open_model(model.path)
    damage(*tmp_path.rglob(file))
    assert open_model(model.path).predict([source]) == [reference]


def test_heads_must_divide_the_width():
    with pytest.raises(UserError, match=r"width \(100\).*heads \(8\)"):
        TRANSFORMER.train_settings.parse({"width": 100, "heads": 8}, "train")


def side(words, script="Latin"):
    return SideProfile(
        mean_words=words, p99_words=3 * words, mean_characters=5.5 * words, script=script
    )


@given(
    st.sampled_from(["translate", "summarize"]),
    st.integers(1, 10**8),
    st.floats(0.5, 20_000),
    st.floats(0.5, 2000),
    st.sampled_from(["Latin", "Han"]),
)
def test_every_suggestion_is_valid(task, rows, source_words, target_words, script):
    profile = Profile(rows=rows, source=side(source_words, script), target=side(target_words))
    groups = {"tokenize": {}, "train": {}, "decode": {}}
    for key, value in TRANSFORMER.suggest(task, profile).items():
        group, name = key.split(".")
        groups[group][name] = value
    for group, values in groups.items():
        getattr(TRANSFORMER, f"{group}_settings").parse(values)


def test_more_data_gets_a_larger_model_and_fewer_passes():
    suggestions = [
        TRANSFORMER.suggest("translate", Profile(rows=rows, source=side(12), target=side(12)))
        for rows in (500, 30_000, 1_000_000)
    ]
    for less, more in itertools.pairwise(suggestions):
        for key in ("tokenize.vocabulary", "train.width"):
            assert less[key] < more[key]
        for key in ("train.epochs", "train.dropout"):
            assert less[key] > more[key]


@pytest.mark.parametrize("task", ["translate", "summarize"])
@pytest.mark.parametrize("given", [{}, {"train.width": 256}])
def test_a_budget_is_filled_with_a_network_that_grows_with_it(task, given):
    profile = Profile(rows=2_000_000, source=side(20), target=side(12))
    vocabularies = []
    for seconds in (60, 900):
        chosen = TRANSFORMER.suggest_within(task, profile, seconds, given) | given
        assert TRANSFORMER.training_seconds(profile, chosen) == pytest.approx(seconds, rel=0.1)
        assert chosen["train.dropout"] == 0
        vocabularies.append(chosen["tokenize.vocabulary"])
    assert vocabularies[0] < vocabularies[1]


def test_time_to_spare_changes_nothing():
    profile = Profile(rows=1000, source=side(8), target=side(8))
    roomy = TRANSFORMER.suggest_within("translate", profile, 36_000, {})
    assert roomy == TRANSFORMER.suggest("translate", profile)
