import io
import re
import sys

from textmill.training.history import Epoch
from textmill.training.progress import Progress


def two_epochs():
    with Progress(total=4, epochs=2) as progress:
        for epoch in (1, 2):
            progress.advance(2, 3.0 / epoch)
            progress.end_epoch(Epoch(epoch, 3.0 / epoch, 2.5))


def test_a_log_gets_a_line_an_epoch(capsys):
    two_epochs()
    output = capsys.readouterr()
    assert output.out == ""
    assert re.fullmatch(
        r"Epoch 1/2: loss 3.000, val_loss 2.500, \d\d:\d\d left\n"
        r"Epoch 2/2: loss 1.500, val_loss 2.500\n",
        output.err,
    )


def test_a_terminal_gets_a_bar_with_loss_and_time_left(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    two_epochs()
    last = terminal.getvalue().split("\r")[-1]
    assert re.match(r"Epoch 2/2 100%\|.*left, loss 1.500, val_loss 2.500", last)
