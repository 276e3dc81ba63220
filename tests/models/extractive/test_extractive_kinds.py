import random

import pytest
from support.library import train_model, write_splits

from textmill.errors import UserError
from textmill.evaluation.settings import SummarySettings
from textmill.evaluation.summaries import SummaryJudge
from textmill.models.extractive.kind import LEAD, RANKER
from textmill.models.extractive.settings import LengthSettings, ReadingSettings
from textmill.models.model import open_model

SCORE = SummaryJudge(SummarySettings()).score_outputs


def reports(count, seed):
    """The summary restates the sentence that follows a cue, wherever that stands."""
    dice = random.Random(seed)
    for _ in range(count):
        topics = [" ".join(f"w{dice.randrange(900)}" for _ in range(5)) for _ in range(6)]
        best = dice.randrange(6)
        cues = ["We conclude" if n == best else "Others report" for n in range(6)]
        yield " ".join(map("{} {}.".format, cues, topics)), topics[best]


@pytest.fixture(scope="module")
def splits(tmp_path_factory):
    sizes = enumerate((80, 20, 20))
    return write_splits(tmp_path_factory.mktemp("rows"), *(list(reports(n, s)) for s, n in sizes))


def test_the_ranker_learns_a_cue_and_the_length(splits, tmp_path):
    folder, _ = train_model(tmp_path / "a", "ranker", "summarize", splits)
    length = RANKER.settle_decoding(folder, LengthSettings(), splits, SCORE)
    assert length == LengthSettings(sentences=1)
    examples = splits.examples("test")
    outputs = open_model(folder.path, length.model_dump()).predict([e.source for e in examples])
    assert outputs == [f"We conclude {example.references[0]}." for example in examples]
    again, _ = train_model(tmp_path / "b", "ranker", "summarize", splits)
    assert again.digest == folder.digest


@pytest.mark.parametrize("summary", ["Unrelated", "Ships sail. Bees hum.", "!"])
def test_the_ranker_trains_on_one_odd_row(tmp_path, summary):
    splits = write_splits(tmp_path, [("Ships sail. Bees hum.", summary)])
    folder, _ = train_model(tmp_path, "ranker", "summarize", splits, decode={"sentences": 1})
    assert open_model(folder.path).predict(["Owls hunt. Owls hunt."]) == ["Owls hunt."]


def test_the_ranker_refuses_texts_of_one_sentence(tmp_path):
    splits = write_splits(tmp_path, [("Ships sail.", "Ships"), ("Bees hum.", "Bees")])
    with pytest.raises(UserError, match="more than one"):
        train_model(tmp_path, "ranker", "summarize", splits)


def test_a_length_that_the_user_gave_stays(splits, tmp_path):
    folder, _ = train_model(tmp_path, "lead", "summarize", splits)
    assert LEAD.settle_decoding(folder, LengthSettings(words=30), splits, SCORE).words == 30


def test_stop_words_travel_with_the_model(splits, tmp_path):
    (tmp_path / "stop.txt").write_text("ships\n")
    folder, _ = train_model(
        tmp_path, "frequency", "summarize", splits, tokenize={"stop_words": "stop.txt"}
    )
    (tmp_path / "stop.txt").unlink()
    model = open_model(folder.path, {"sentences": 1})
    assert model.predict(["Ships, ships, ships sail. Bees hum."]) == ["Bees hum."]


def test_an_unknown_language_is_refused_with_its_key():
    with pytest.raises(UserError, match=r"tokenize\.language"):
        ReadingSettings.parse({"language": "klingon"}, "tokenize")
