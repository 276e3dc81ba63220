import logging

import numpy as np
import pytest
from support.networks import Bigram, random_pairs

from textmill.errors import UserError
from textmill.training import loop
from textmill.training.batches import make_batch
from textmill.training.checkpoints import Checkpoints
from textmill.training.settings import LoopSettings
from textmill.training.step import Stepper
from textmill.training.weights import assign_weights

TRAIN, VALID = random_pairs(20), random_pairs(20, seed=1)


class Killed(Exception):
    pass


def fit(folder, network=None, on_epoch=lambda epoch: None, valid=VALID, pretrained=False, **values):
    defaults = {"epochs": 3, "batch_rows": 4, "warmup_steps": 0, "learning_rate": 0.05}
    settings, kept = LoopSettings(**defaults | values), Checkpoints(folder)
    stepper = Stepper(network or Bigram(), settings)
    return loop.fit(stepper, TRAIN, valid, settings, kept, on_epoch, pretrained)


def as_bytes(fitted):
    return {name: array.tobytes() for name, array in fitted.weights.items()}, fitted.history


def test_early_stopping_fires_and_the_best_weights_come_back(tmp_path):
    seen = []
    fitted = fit(tmp_path, on_epoch=seen.append, epochs=50, patience=2)
    best = min(fitted.history, key=lambda epoch: epoch.val_loss)
    assert seen == fitted.history
    assert seen[-1].epoch == best.epoch + 2 < 50

    network, batch = Bigram(), make_batch(VALID, np.arange(len(VALID)))
    assign_weights(network, fitted.weights)
    loss = Stepper(network, LoopSettings()).loss([batch]) / len(batch.labels)
    assert loss == pytest.approx(best.val_loss, rel=1e-5)
    name = Checkpoints(tmp_path).improved_files()[-1].name
    assert f"{best.epoch}-val_loss-{best.val_loss:.4f}" in name


@pytest.mark.parametrize(
    ("accumulate", "updates", "killed_at"), [(1, 15, (3, 6, 11)), (2, 9, (5,))]
)
def test_a_killed_run_resumes_to_the_same_bytes(
    tmp_path, monkeypatch, accumulate, updates, killed_at
):
    unbroken = fit(tmp_path / "whole", Bigram(0.2), accumulate=accumulate, valid=TRAIN)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_SAVES", 0)
    update, done, kills = Stepper.update, [], list(killed_at)

    def mortal(stepper, batches, rate, step):
        if step in kills:
            kills.remove(step)
            raise Killed
        done.append(step)
        return update(stepper, batches, rate, step)

    monkeypatch.setattr(Stepper, "update", mortal)
    for _ in killed_at:
        with pytest.raises(Killed):
            fit(tmp_path / "broken", Bigram(0.2), accumulate=accumulate, valid=TRAIN)
    resumed = fit(tmp_path / "broken", Bigram(0.2), accumulate=accumulate, valid=TRAIN)
    assert as_bytes(resumed) == as_bytes(unbroken)
    assert done == list(range(1, updates + 1))


def test_a_kill_between_the_last_update_and_validation_resumes(tmp_path, monkeypatch):
    unbroken = fit(tmp_path / "whole", epochs=1)
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_SAVES", 0)

    def die(stepper, batch):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Stepper, "loss", die)
        fit(tmp_path / "broken", epochs=1)
    assert as_bytes(fit(tmp_path / "broken", epochs=1)) == as_bytes(unbroken)


def test_a_finished_run_gives_its_best_weights_again_without_their_own_file(tmp_path):
    first = fit(tmp_path, epochs=50, patience=2)
    for file in Checkpoints(tmp_path).improved_files():
        file.unlink()
    again = fit(tmp_path, on_epoch=pytest.fail, epochs=50, patience=2)
    assert as_bytes(again) == as_bytes(first)


def test_max_steps_ends_within_an_epoch(tmp_path):
    assert [epoch.epoch for epoch in fit(tmp_path, max_steps=7).history] == [1, 2]
    assert Checkpoints(tmp_path).latest().facts["step"] == 7


def test_pretrained_weights_are_epoch_0_and_stay_if_training_harms_them(tmp_path, caplog):
    fitted = fit(tmp_path, pretrained=True, learning_rate=5, epochs=1)
    assert [epoch.epoch for epoch in fitted.history] == [0, 1]
    np.testing.assert_array_equal(fitted.weights["table"], Bigram().table.numpy())
    assert "starting weights are kept" in caplog.text


def poison(network):
    network.bias.assign(network.bias * np.nan)
    return network


def test_a_nan_loss_from_the_start_says_what_to_do(tmp_path):
    with pytest.raises(UserError, match=r"epoch 1\. Lower train\.learning_rate from 0\.05"):
        fit(tmp_path, poison(Bigram()))


def test_a_later_nan_loss_keeps_the_best_weights_so_far(tmp_path, caplog):
    network = Bigram()
    with caplog.at_level(logging.WARNING):
        fitted = fit(tmp_path, network, on_epoch=lambda epoch: poison(network))
    assert len(fitted.history) == 1
    assert np.isfinite(fitted.weights["bias"]).all()
    assert "stopped being a number in epoch 2" in caplog.text


def test_no_validation_rows_is_the_users_mistake(tmp_path):
    with pytest.raises(UserError, match="no validation rows"):
        fit(tmp_path, valid=random_pairs(0))
