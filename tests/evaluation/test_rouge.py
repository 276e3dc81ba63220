import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from textmill.evaluation.settings import SummarySettings
from textmill.evaluation.summaries import SummaryJudge
from textmill.text.sentences import split_sentences

NAMES = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
WORDS = ["a", "the", "The", "cat", "cats,", "running", "runs", "don't", "3.5", "x_y", "-", "dying"]
lines = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)
texts = st.lists(lines, min_size=2, max_size=4).map("\n".join)


def scores(output, references, stem=True):
    metrics = SummaryJudge(SummarySettings(stem=stem)).metrics([])
    return {name: m.reduce(m.count([output], [references]).sum(0)) for name, m in metrics.items()}


def peer(output, references, stem=True):
    found = RougeScorer(NAMES, use_stemmer=stem).score_multi(references, output)
    return pytest.approx({name: 100 * score.fmeasure for name, score in found.items()})


@settings(max_examples=200)
@given(texts, st.lists(texts, min_size=1, max_size=3), st.booleans())
def test_equal_to_rouge_score(output, references, stem):
    assert scores(output, references, stem) == peer(output, references, stem)


@pytest.mark.parametrize(
    "text", ["Größe über alles", "Привет, мир", "今天下雨。", "हिन्दी भाषा", "مرحبا بك", "ฝนตกหนัก"]
)
def test_identical_texts_score_100_in_any_script(text):
    assert scores(text, [text]) == dict.fromkeys(NAMES, 100)


def test_letters_outside_ascii_count():
    assert scores("schön", ["schän"])["rouge1"] == 0
    assert scores("今天下雨", ["今天下雪"])["rouge1"] == 75


def test_sentences_on_one_line_score_as_on_several():
    reference = ["Dogs bark.\nCats purr."]
    assert scores("Cats purr. Dogs bark.", reference) == peer("Cats purr.\nDogs bark.", reference)


@pytest.mark.ci
def test_equal_to_rouge_score_on_news(real_data):
    rows = map(json.loads, (real_data / "cnn_dailymail/test.jsonl").read_bytes().splitlines())
    pairs = [("\n".join(split_sentences(r["article"])[:3]), r["highlights"]) for r in rows]
    english = [pair for pair in pairs if "".join(pair).isascii() and "\n" in pair[1]]
    assert len(english) > 400
    for output, reference in english:
        assert scores(output, [reference]) == peer(output, [reference])
