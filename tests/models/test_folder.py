import shutil

import numpy as np
import pytest
from support.tiny_models import FIXTURES

import textmill
from textmill.training.checkpoints import Checkpoint, Checkpoints


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "format-1" / "ranker", tmp_path / "model")


@pytest.mark.parametrize("part", ["manifest.json", "decoding.json", "weights.*", "tokenizer/*"])
@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: data[:-1] + b"\x01"])
def test_a_damaged_file_is_named(folder, part, damage):
    file = next(folder.glob(part))
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(textmill.UserError, match=f"{part[:7]}.* is missing or damaged"):
        textmill.load(folder)


def test_a_file_that_a_file_manager_leaves_is_no_damage(folder):
    before = textmill.load(folder).predict(["One text. And a second."])
    (folder / "tokenizer" / ".DS_Store").write_bytes(b"view settings")
    assert textmill.load(folder).predict(["One text. And a second."]) == before


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "manifest.json").write_text('{"format": 999}')
    with pytest.raises(textmill.UserError, match="Upgrade textmill"):
        textmill.load(folder)


def test_a_model_is_used_for_its_own_task_only(folder):
    with pytest.raises(textmill.UserError, match="embed"):
        _ = textmill.load(folder).vectors
    with pytest.raises(TypeError, match="list"):
        textmill.load(folder).predict("One text.")


def test_a_checkpoint_with_one_wrong_byte_is_not_resumed(tmp_path):
    checkpoints = Checkpoints(tmp_path)
    checkpoints.save_latest(Checkpoint({"weights": np.ones(4), "step": np.array(3)}, {"epoch": 1}))
    assert checkpoints.latest().facts == {"epoch": 1}
    file = tmp_path / "latest.safetensors"
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    assert checkpoints.latest() is None
