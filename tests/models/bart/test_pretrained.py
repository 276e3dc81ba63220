"""The pinned figures and texts are those of transformers 5.27 with `renormalize_logits=True`."""

import json
import os

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support.bart import write_tiny_bart
from support.command import textmill

from textmill.errors import UserError
from textmill.models.bart.pretrained import pretrained_folder
from textmill.models.bart.tokenizer import BartTokenizer
from textmill.models.folder import ModelFolder
from textmill.models.model import open_model

TEXT = "The cat sat on the mat and looked at the dog."


@pytest.fixture
def checkpoint(tmp_path):
    return write_tiny_bart(tmp_path / "tiny")


def predict(checkpoint, text, **decode):
    model = open_model(pretrained_folder(str(checkpoint)), {"precision": "float32", **decode})
    return model.predict([text])[0]


@pytest.mark.parametrize(
    ("decode", "expected"),
    [
        ({}, "iimittiddihhiztzi"),
        ({"beam": 1}, "iimitihiddizttziq"),
        ({"max_length": 12}, "iimittidd"),
    ],
)
def test_it_writes_what_transformers_writes(checkpoint, decode, expected):
    assert predict(checkpoint, TEXT, **decode) == expected


def test_generation_config_outranks_config(checkpoint):
    (checkpoint / "generation_config.json").write_text(json.dumps({"num_beams": 1}))
    assert predict(checkpoint, TEXT) == predict(checkpoint, TEXT, beam=1) == "iimitihiddizttziq"


def edit_weights(checkpoint, edit):
    file = checkpoint / "model.safetensors"
    save_file(edit(load_file(file)), file)


@pytest.fixture
def terse(checkpoint):
    """It stops as soon as it may."""
    bias = load_file(checkpoint / "model.safetensors")["final_logits_bias"]
    bias[0, 2] = 50
    edit_weights(checkpoint, lambda weights: weights | {"final_logits_bias": bias})
    return checkpoint


def test_lengths_count_the_markers_as_transformers_does(terse):
    assert len(predict(terse, TEXT)) == 8 - 2
    assert len(predict(terse, TEXT, min_length=15)) == 15 - 2


def test_one_given_length_moves_the_other(terse):
    assert len(predict(terse, TEXT, min_length=24)) == 24 - 2
    assert len(predict(terse, TEXT, max_length=6)) == 1
    with pytest.raises(UserError, match=r"min_length \(30\) is above max_length \(10\)"):
        predict(terse, TEXT, min_length=30, max_length=10)


def test_a_short_text_is_its_own_summary(checkpoint):
    assert predict(checkpoint, "Hi you") == predict(checkpoint, "Hi you", min_length=0) == "Hi you"
    assert predict(checkpoint, TEXT, min_length=100, max_length=300) == TEXT
    assert len(predict(checkpoint, "A cat sat.")) <= len("A cat sat.")


def test_a_long_document_is_read_whole(checkpoint):
    sentences = [TEXT, "Then it rained for all of the afternoon.", "Nobody came home before dark."]
    summary = predict(checkpoint, " ".join(sentences * 2 + [TEXT]))
    assert len(summary.split()) == 7
    assert summary.split()[-1] == predict(checkpoint, TEXT)


def test_a_given_max_length_bounds_the_summary_of_a_long_document(checkpoint):
    assert 0 < len(predict(checkpoint, f"{TEXT} " * 20, max_length=20)) <= 20


def test_a_marker_in_the_text_is_only_text(checkpoint):
    tokenizer = BartTokenizer(checkpoint)
    [ids] = tokenizer.encode(["a </s> <s> <pad> ü"])
    assert min(ids) > 3
    assert tokenizer.decode([ids]) == ["a </s> <s> <pad> ü"]


def test_the_conversion_is_cached_until_the_folder_changes(checkpoint):
    first = pretrained_folder(str(checkpoint))
    written = ModelFolder(first).weights_file.stat().st_mtime_ns
    assert (
        ModelFolder(pretrained_folder(str(checkpoint))).weights_file.stat().st_mtime_ns == written
    )
    edit_weights(checkpoint, lambda weights: {name: -array for name, array in weights.items()})
    assert ModelFolder(pretrained_folder(str(checkpoint))).digest != ModelFolder(first).digest


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_half_precision_and_other_names_are_read(checkpoint, dtype):
    expected = ModelFolder(pretrained_folder(str(checkpoint))).weights()

    def edit(weights):
        weights["lm_head.weight"] = weights.pop("model.shared.weight")
        return {name.removeprefix("model."): a.astype(dtype) for name, a in weights.items()}

    edit_weights(checkpoint, edit)
    for name, array in ModelFolder(pretrained_folder(str(checkpoint))).weights().items():
        assert array.dtype == np.float32
        np.testing.assert_allclose(array, expected[name], atol=0.01)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "t5", "architectures": ["T5Model"]}, "is T5Model, which is not supported"),
        ({"architectures": ["BartForSequenceClassification"]}, "BartForSequenceClassification"),
        ({"activation_function": "swish"}, "activation_function=swish"),
        ({"tie_word_embeddings": False}, "tie_word_embeddings"),
        ({"d_model": 32}, "do not fit its config.json"),
        ({"encoder_layers": 2}, "lacks encoder.layers.1"),
    ],
)
def test_an_unsupported_checkpoint_is_named(tmp_path, changes, message):
    with pytest.raises(UserError, match=message) as error:
        pretrained_folder(str(write_tiny_bart(tmp_path, **changes)))
    assert str(tmp_path) in str(error.value)


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_or_missing_file_is_named(checkpoint, file):
    os.truncate(checkpoint / file, 30)
    with pytest.raises(UserError, match=f"{file} of .* is damaged"):
        pretrained_folder(str(checkpoint))
    (checkpoint / file).unlink()
    with pytest.raises(UserError, match=f"has no {file}"):
        pretrained_folder(str(checkpoint))


@pytest.mark.parametrize("name", ["textmill/absent", "./no/such/folder"])
def test_a_model_that_cannot_be_fetched_is_named(tmp_path, name):
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    result = textmill("predict", f"hf:{name}", input=TEXT, env=offline, status=2)
    assert f"Cannot fetch {name}" in result.stderr


ARTICLE = (
    "The town council of Ashford voted on Tuesday to rebuild the old stone bridge over the river, "
    "which has been closed since a flood damaged two of its arches last winter. The work will cost "
    "4 million pounds and is expected to take eighteen months. Drivers now face a detour of "
    "twelve miles, and shopkeepers on the east bank say that trade has fallen by half. Engineers "
    "will reuse the original stones where they can, and will add a lane for bicycles. A temporary "
    "footbridge is to open in May. The council also considered a new steel bridge, which would "
    "have been cheaper, but most of the residents who answered a survey wanted to keep the old one."
)


@pytest.mark.ci
def test_a_real_checkpoint_writes_what_transformers_writes_and_then_needs_no_network(tmp_path):
    model = open_model(pretrained_folder("facebook/bart-large-cnn"), {"precision": "float32"})
    assert model.predict([ARTICLE]) == [
        "The work will cost 4 million pounds and is expected to take eighteen months. "
        "Shopkeepers on the east bank say that trade has fallen by half. Engineers will reuse "
        "the original stones where they can, and will add a lane for bicycles. A temporary "
        "footbridge is to open in May."
    ]
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    result = textmill("predict", "hf:facebook/bart-large-cnn", input=ARTICLE, env=offline)
    assert "bridge" in result.stdout
