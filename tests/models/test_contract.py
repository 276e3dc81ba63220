"""What every kind of model promises."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tiny_models import FIXTURES, inputs_for, task_of, train_tiny

import textmill
from textmill.data.profile import Profile, SideProfile
from textmill.files import digest
from textmill.models.kinds import KINDS, find_kind
from textmill.project.changes import Draft
from textmill.project.layout import Project
from textmill.text.clean import has_word


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def folder(kind, tmp_path_factory):
    return train_tiny(kind, tmp_path_factory.mktemp(kind))[0]


@pytest.fixture(scope="module")
def model(folder):
    return textmill.load(folder.path)


def test_the_same_inputs_give_the_same_bytes_anywhere(kind, folder, tmp_path):
    assert digest(train_tiny(kind, tmp_path)[0].path) == digest(folder.path)


def test_the_folder_holds_no_code_and_no_path(folder):
    files = [file for file in folder.path.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} <= {".json", ".safetensors", ".txt", ".model", ".tsv"}
    assert not any(bytes(folder.path.parent) in file.read_bytes() for file in files)


def test_the_folder_alone_predicts_and_a_text_ignores_its_batch(kind, folder, model, tmp_path):
    texts = inputs_for(kind)
    moved = textmill.load(shutil.copytree(folder.path, tmp_path / "moved"))
    assert moved.predict(texts) == [model.predict([text])[0] for text in texts]


@settings(max_examples=5)
@given(
    texts=st.lists(
        st.text(max_size=30) | st.sampled_from(["", " ", "-", "🙂", "日本語"]), max_size=4
    )
)
def test_predictions_stay_aligned(model, texts):
    outputs = model.predict(texts)
    assert len(outputs) == len(texts)
    assert all(
        output == text for text, output in zip(texts, outputs, strict=True) if not has_word(text)
    )


@pytest.mark.parametrize(("rows", "words"), [(5, 1), (10_000, 8), (50_000, 900), (3_000_000, 25)])
def test_suggested_parameters_are_valid(kind, rows, words, tmp_path):
    side = SideProfile(
        mean_words=words, p99_words=4 * words, mean_characters=6 * words, script="Latin"
    )
    for task in KINDS[kind].tasks:
        profile = Profile(rows=rows, source=side, target=None if task == "embed" else side)
        draft = Draft(Project(tmp_path), "main", {"task": task, "model": kind})
        draft.change(find_kind(kind, task).suggest(task, profile))
        assert draft.pipeline().heading.model == kind


def test_every_stored_format_still_predicts_what_it_did(kind):
    stored = sorted(FIXTURES.glob(f"format-*/{kind}"))
    assert stored, "Run tests/support/tiny_models.py."
    for folder in stored:
        expected = json.loads(folder.with_suffix(".json").read_text())
        model = textmill.load(folder)
        assert model.folder.manifest.task == task_of(kind)
        assert model.predict(list(expected)) == list(expected.values())
