from support.library import write_splits

from textmill.models.kind import TokenizeJob
from textmill.models.seq2seq import encoding
from textmill.models.seq2seq.codec import Codec, Side
from textmill.models.seq2seq.sources import describe_sources
from textmill.text.tokenizer import END, START
from textmill.text.vocabulary import Vocabulary, WordRules

LETTERS = Vocabulary("abcde", WordRules())  # ids from 4
CODEC = Codec(Side(LETTERS, 4), Side(LETTERS, 4, (START,), (END,)))


def encode(folder, train, valid=None, **options):
    job = TokenizeJob("translate", write_splits(folder, train, valid), None, folder, folder, folder)
    return encoding.encode_splits(job, CODEC, **options)


def test_tails_are_cut_before_the_markers_are_added_and_the_cuts_counted(tmp_path):
    figures = encode(tmp_path, [("a b c d e", "a b c"), ("a b c", "e")], [("a x", "b")])
    pairs = encoding.read_pairs(tmp_path, "train")
    assert pairs.source.ids.tolist() == [4, 5, 6, END, 4, 5, 6, END]
    assert pairs.target.ids.tolist() == [START, 4, 5, END, START, 8, END]
    assert (figures["source_rows_cut"], figures["target_rows_cut"]) == (1, 1)
    assert (figures["source_unknown_rate"], figures["target_unknown_rate"]) == (0.5, 0)


def test_a_fraction_is_spread_over_the_rows(tmp_path):
    encode(tmp_path, [("a", "a")] * 50 + [("b", "b")] * 50, [("c", "c")], fraction=0.04)
    assert encoding.read_pairs(tmp_path, "train").source.ids[::2].tolist() == [4, 4, 5, 5]
    assert len(encoding.read_pairs(tmp_path, "valid")) == 1


def test_the_sample_is_bounded_and_spread_over_the_training_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(encoding, "_SAMPLE_CHARACTERS", 100)
    splits = write_splits(tmp_path, [(f"source {n:03}", "t") for n in range(100)], [("x", "y")])
    expected = [f"source {n:03}" for n in range(0, 100, 10)] + ["t"] * 100
    assert encoding.sample_texts(splits) == expected


def test_sources_are_described(tmp_path):
    single = [(f"Das ist nicht der Hund von {n}.", "x") for n in range(30)]
    facts = describe_sources(write_splits(tmp_path, single))
    assert facts == {"source_language": "de", "single_sentences": True}
    mixed = single + [(f"Es ist {n} Uhr. Wir gehen.", "x") for n in range(10)]
    assert not describe_sources(write_splits(tmp_path, mixed))["single_sentences"]
