import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.errors import UserError
from textmill.models.extractive import methods
from textmill.models.extractive.selection import Extractor
from textmill.models.extractive.summarize import summarize

SENTENCES = [
    "Monday was grey.",
    "The ferry left the harbour with 40 passengers.",
    "Gulls circled.",
    "Passengers said the ferry and the harbour need repairs.",
    "Repairs to the ferry start in May.",
    "Nobody mentioned lunch.",
]
TEXT = " ".join(SENTENCES)
each_method = pytest.mark.parametrize("method", methods.METHODS)


def read(text):
    return Extractor(methods.lead, "en").read(text)


@pytest.mark.parametrize("method", ["frequency", "tfidf", "textrank"])
def test_central_sentences_come_out_as_written_and_in_order(method):
    assert summarize(TEXT, method, sentences=3).split("\n") == [SENTENCES[n] for n in (1, 3, 4)]


def test_lead_and_the_usual_lengths():
    assert summarize(TEXT, "lead").split("\n") == SENTENCES[:3]
    assert len(summarize(TEXT, "frequency").split("\n")) == 5


def test_frequency_sums_counts_in_sentences_under_35_words():
    document = read(f"The cat, the cat, and a dog. A dog is not here. Cat {'fish ' * 34}.")
    assert methods.frequency(document).tolist() == [3 + 3 + 2, 2 + 1, -np.inf]


def test_tfidf_and_textrank_equal_their_textbook_forms():
    from sklearn.feature_extraction.text import TfidfVectorizer

    document = read(TEXT)
    content = [[w for w in found if w not in document.stop_words] for found in document.words]
    vectors = TfidfVectorizer(analyzer=list).fit_transform(content).toarray()
    centre = vectors.sum(0)
    assert methods.tfidf(document) == pytest.approx(vectors @ centre / np.linalg.norm(centre))

    edges = vectors @ vectors.T * (1 - np.eye(6))
    walk = edges / np.maximum(edges.sum(0), 1e-9)
    ranks = np.linalg.solve(np.eye(6) - 0.7 * walk, 0.3 * np.arange(1, 7) ** -0.5)
    assert methods.textrank(document) == pytest.approx(ranks, abs=0.01)


@each_method
@pytest.mark.parametrize(
    "sentences",
    [
        [],
        ["Only one sentence here"],
        ["THE FERRY LEFT.", "THE HARBOUR IS EMPTY."],
        ["It is what it is.", "So are we."],
        [f"Long {'and winding ' * 30}road.", f"Deep {'or shallow ' * 30}water."],
    ],
)
def test_odd_documents_give_their_own_sentences(method, sentences):
    assert summarize(" ".join(sentences), method) == "\n".join(sentences)


@each_method
def test_nothing_is_said_twice(method):
    text = f"{SENTENCES[3]} {SENTENCES[3].upper()} Again, {SENTENCES[3]} Gulls circled."
    lines = summarize(text, method).split("\n")
    assert len(lines) == 2 and lines[1] == "Gulls circled."


def test_a_denial_or_another_figure_is_no_repeat():
    said = "The harbour ferry carries cars, lorries, bicycles and 40 passengers."
    for other in said.replace("carries", "never carries"), said.replace("40", "90"):
        assert summarize(f"{said} {other}") == f"{said}\n{other}"


@each_method
def test_headings_wrapping_and_markup_change_nothing(method):
    wrapped = textwrap.fill(TEXT, 40).replace("\n", "\r\n")
    for text in f"# Ferry harbour repairs\r\n\r\n{wrapped}\r\n", f"<h1>Ferry</h1><p>{TEXT}</p>":
        assert summarize(text, method) == summarize(TEXT, method)


def test_items_of_a_list_are_not_headings():
    text = f"News\n\n- Ferry repairs start in May\n\n{TEXT}"
    assert summarize(text, "lead", sentences=1) == "- Ferry repairs start in May"


@each_method
@pytest.mark.parametrize("limit", [3, 8, 12, 20])
def test_a_word_limit_ends_on_a_whole_sentence(method, limit):
    summary = summarize(TEXT, method, words=limit)
    assert 0 < len(summary.split()) <= limit
    assert set(summary.split("\n")) <= set(SENTENCES)


def test_when_no_sentence_fits_the_best_is_given_whole():
    assert summarize(TEXT, "lead", words=1) == SENTENCES[0]


def test_a_script_without_spaces():
    text = "天气晴朗。港口的渡轮需要修理。渡轮停在港口。工人开始修理渡轮。猫睡着了。"
    assert summarize(text, sentences=1) == "港口的渡轮需要修理。"


def test_a_long_document_is_read_to_its_end():
    filler = " ".join(f"Item{n} holds{n} thing{n}." for n in range(20_000))
    assert summarize(f"{filler} {TEXT}", "tfidf", sentences=1) == SENTENCES[3]
    assert len(summarize(f"{filler} {TEXT}").split("\n")) == 3


def test_a_transcript_with_no_punctuation_is_still_shortened():
    transcript = " ".join(f"and then item{n} came" for n in range(500))
    lines = summarize(transcript).split("\n")
    assert len(lines) == 3 and all(len(line) <= 200 and line in transcript for line in lines)


def test_a_users_stop_words(tmp_path):
    (tmp_path / "stop.txt").write_text("the\nto\nferry\nharbour\npassengers\nrepairs\nsaid\nand\n")
    summary = summarize(TEXT, "frequency", sentences=1, stop_words=tmp_path / "stop.txt")
    assert summary == SENTENCES[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "text-rank"}, "Did you mean 'textrank'"),
        ({"method": "ranker"}, "textmill init"),
        ({"sentences": 0}, "sentences must be"),
        ({"words": 2.5}, "words must be"),
        ({"language": "xx"}, "'xx'"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(UserError, match=message):
        summarize(TEXT, **options)


@pytest.mark.filterwarnings("error")
@given(st.text('ab the A.!"(\n。猫-', max_size=80), st.sampled_from(list(methods.METHODS)))
def test_nothing_is_invented(text, method):
    for line in summarize(text, method).splitlines():
        assert "".join(line.split()) in "".join(text.split())
