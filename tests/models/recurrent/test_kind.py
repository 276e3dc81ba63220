import random

import pytest
from support.library import train_model, write_splits

from textmill.data.profile import Profile, SideProfile
from textmill.errors import UserError
from textmill.models.kind import TokenizeJob
from textmill.models.model import open_model
from textmill.models.recurrent.kind import LSTM, REPEAT_LSTM
from textmill.models.recurrent.tokenize import read_codec
from textmill.models.seq2seq.encoding import read_pairs

QUICK = {"units": 48, "embedding": 24, "layers": 1, "learning_rate": 0.02, "patience": None}
TITLES = [
    ("This tea is not good.", "not good"),
    ("This tea is good.", "good"),
    ("A great start to the day", "great start"),
    ("High end<br />coffee &amp; cake", "high end"),
    ("The end of the start of a long story", "start end start"),
]


def tokenized(folder, kind, task, train, valid=None, **values):
    splits, settings = write_splits(folder, train, valid), kind.tokenize_settings.parse(values)
    figures = kind.tokenize(TokenizeJob(task, splits, settings, folder, folder, folder))
    return read_codec(folder), figures


def as_read(side, text):
    return side.tokenizer.decode(side.tokenizer.encode([text]))[0]


def phrases():
    """An adjective follows its noun in the source, and the article agrees with the noun."""
    rows = [
        (f"n{noun} a{adjective} v{verb}", f"{'la' if noun % 2 else 'le'} b{adjective} m{noun}")
        for noun in range(7)
        for adjective in range(7)
        for verb in range(3)
    ]
    rows = [(s, t + f" w{s[-1]}" * (s[-1] != "0")) for s, t in rows]
    random.Random(0).shuffle(rows)
    return rows[:-30], rows[-30:-20], rows[-20:]


@pytest.mark.parametrize(
    ("kind", "extra"),
    [("lstm", {"attention": True, "dropout": 0.1, "optimizer": "muon"}), ("repeat_lstm", {})],
)
def test_it_learns_to_translate_phrases_it_has_not_seen(tmp_path, kind, extra):
    train, valid, test = phrases()
    settings = QUICK | {"epochs": 30, "batch_rows": 16, "decay_share": 0.5} | extra
    splits = write_splits(tmp_path / "splits", train, valid)
    folder, _ = train_model(tmp_path, kind, "translate", splits, train=settings)
    sources, targets = zip(*test, strict=True)
    for beam in (1, 3):
        outputs = open_model(folder.path, {"beam": beam}).predict(sources)
        assert sum(map(str.__eq__, outputs, targets)) >= 18


def test_memorised_titles_come_back_exactly(tmp_path):
    rows = [(source.replace("<br />", " ").replace("&amp;", "&"), t) for source, t in TITLES]
    splits = write_splits(tmp_path / "splits", rows)
    settings = QUICK | {"epochs": 60, "layers": 2, "learning_rate": 0.01}
    folder, _ = train_model(tmp_path, "lstm", "summarize", splits, train=settings)
    model = open_model(folder.path)
    sources, titles = map(list, zip(*TITLES, strict=True))
    assert model.predict(sources) == titles
    assert [model.predict([source])[0] for source in sources] == titles
    assert open_model(folder.path, {"max_tokens": 1}).predict(sources[:1]) == ["not"]


def test_vocabularies_and_lengths_come_from_the_training_rows_alone(tmp_path):
    valid = [("Grüß neu neu neu", "hello new new new")]
    codec, figures = tokenized(tmp_path, REPEAT_LSTM, "translate", [("Grüß Gott", "Hello")], valid)
    assert (codec.source.room, codec.target.room) == (2, 1)
    assert as_read(codec.source, "gruss neu") == "gruss"
    assert figures["source_unknown_rate"] == 0.5


def test_a_long_review_keeps_its_beginning(tmp_path):
    long = " ".join(f"w{n}" for n in range(200))
    codec, figures = tokenized(tmp_path, LSTM, "summarize", [(long, long)])
    pairs = read_pairs(tmp_path, "train")
    assert codec.source.tokenizer.decode([pairs.source.ids])[0].split() == long.split()[:110]
    assert pairs.target.ids.tolist() == [2, *codec.target.tokenizer.encode([long])[0][:8], 3]
    assert figures["source_rows_cut"] == figures["target_rows_cut"] == 1


@pytest.mark.parametrize(
    ("task", "expected"), [("summarize", "not good tea"), ("translate", "it is not a good tea")]
)
def test_stop_words_leave_only_the_source_of_a_summary(tmp_path, task, expected):
    text = "It isn't a good tea"
    codec, _ = tokenized(tmp_path, LSTM, task, [(text, text), ("It is the one", "x")])
    assert as_read(codec.source, text) == expected
    assert as_read(codec.target, text) == "it is not a good tea"


def test_a_users_own_stop_words(tmp_path):
    (tmp_path / "mine.txt").write_text("tea\nnot\n")
    rows = [("It is not tea", "x")]
    codec, _ = tokenized(tmp_path, LSTM, "summarize", rows, stop_words="mine.txt")
    assert as_read(codec.source, "It is not tea") == "it is not"


def test_an_empty_vocabulary_names_its_cause(tmp_path):
    with pytest.raises(UserError, match=r"tokenize\.min_count"):
        tokenized(tmp_path, REPEAT_LSTM, "translate", [("a", "b")], min_count=2)


def test_the_lengths_of_titles_are_not_forced_on_longer_targets():
    def suggested(task, words):
        side = SideProfile(mean_words=words, p99_words=words, mean_characters=9, script="Latin")
        return LSTM.suggest(task, Profile(rows=9, source=side, target=side))

    assert suggested("summarize", 4) == {}
    assert suggested("summarize", 50) == {"tokenize.target_tokens": None}
    assert suggested("translate", 4)["tokenize.target_tokens"] is None
