import random
from xml.etree import ElementTree

import numpy as np
import pytest
from gensim.models import KeyedVectors
from support.topics import TOPICS, text_splits, topic_lines, train_vectors

from textmill.data.splits import Example
from textmill.errors import UserError
from textmill.evaluation.judge import EvaluateJob
from textmill.evaluation.vectors.judge import VectorJudge, VectorScoreSettings
from textmill.evaluation.vectors.word_tests import score_analogies, score_similarities
from textmill.models.model import open_model

JUDGE = VectorJudge(VectorScoreSettings())
WORDS = [word for topic in TOPICS for word in topic]


def trained(folder, splits=None, **settings):
    return open_model(train_vectors(folder, splits, **settings)[0].path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("vectors"))


def evaluate(model, folder, test=None, **settings):
    splits = text_splits(folder, test=test)
    (folder / "attachments").mkdir()
    job = EvaluateJob(model.folder.path, splits, "test", [], folder, folder / "attachments")
    return VectorJudge(VectorScoreSettings(**settings)).evaluate(job), splits.examples("test")


def score(model, lines):
    counts = JUDGE.score_rows(model, [Example(0, line, ()) for line in lines]).counts
    return JUDGE.reduce(counts.sum(axis=0))


def test_predictions_are_neighbours_of_frequent_words(model, tmp_path):
    predictions = JUDGE.predict(model, text_splits(tmp_path), "test")
    assert [row.source for row in predictions] == list(model.vectors.words)
    for row in predictions:
        assert sorted([row.source, *row.output.split()]) in map(sorted, TOPICS)


def test_a_trained_model_beats_frequency_which_is_chance(model, tmp_path):
    evaluation, examples = evaluate(model, tmp_path)
    # Knowing the topic leaves a quarter of the line-up, and nothing more can be known.
    assert evaluation.scores == {"word_accuracy": pytest.approx(20, abs=3), "known_words": 100}
    assert evaluation.baselines == {"frequency": {"word_accuracy": pytest.approx(5)}}
    assert np.array_equal(evaluation.counts["model"], JUDGE.score_rows(model, examples).counts)
    assert evaluation.counts["frequency"][:, 1].tolist() == [10] * len(examples)


@pytest.mark.parametrize(
    "settings", [{"architecture": "cbow"}, {"window": 1}, {"dimensions": 40}, {"negatives": 15}]
)
def test_models_that_know_the_same_score_the_same(model, tmp_path, settings):
    lines = topic_lines(500, seed=3)
    other = trained(tmp_path, **settings)
    assert score(other, lines) == pytest.approx(score(model, lines), abs=1.5)


def test_a_model_that_learned_nothing_scores_chance(tmp_path):
    shuffled = text_splits(tmp_path, topic_lines(800, topics=[WORDS]))
    lines = topic_lines(500, seed=3, topics=[WORDS])
    assert score(trained(tmp_path, shuffled), lines) == pytest.approx(5, abs=1)


def test_an_unknown_word_is_a_miss(model, tmp_path):
    narrow = trained(tmp_path, text_splits(tmp_path, topic_lines(800, topics=TOPICS[:2])))
    lines = topic_lines(500, seed=3)
    counts = JUDGE.score_rows(narrow, [Example(0, line, ()) for line in lines]).counts
    unknown = [line.split()[0] not in narrow.vectors for line in lines]
    assert counts[unknown].sum(axis=0).tolist() == [0, 10 * sum(unknown)]
    assert score(narrow, lines) < 0.6 * score(model, lines)


@pytest.mark.parametrize("lines", [[], ["..."], ["never seen"]])
def test_rows_with_nothing_to_find_score_zero(model, lines):
    assert score(model, lines) == 0


def test_a_long_row_gives_a_bounded_number_of_questions(model):
    row = Example(0, " ".join(topic_lines(5000)), ())
    assert JUDGE.score_rows(model, [row]).counts[0, 1] == 200


def test_word_files_score_as_in_gensim(model, tmp_path):
    chance, words = random.Random(0), [*WORDS, "unknown"]
    questions = [
        " ".join(word for topic in chance.sample(TOPICS, 2) for word in chance.sample(topic, 2))
        for _ in range(600)
    ]
    questions = [" ".join(q.split()[n] for n in (0, 2, 1, 3)).title() for q in questions]
    pairs = ["\t".join([*chance.sample(words, 2), str(chance.randint(0, 9))]) for _ in range(99)]
    (tmp_path / "a.txt").write_text("\n".join([": one", *questions]), encoding="utf-8")
    (tmp_path / "s.tsv").write_text("\n".join(["# rated", "A\tB\tC", *pairs]), encoding="utf-8")
    settings = {"analogies": "a.txt", "similarities": "s.tsv", "analogy_words": 25}
    scores = evaluate(model, tmp_path, **settings)[0].scores

    model.vectors.export(tmp_path / "vectors.bin")
    gensim = KeyedVectors.load_word2vec_format(tmp_path / "vectors.bin", binary=True)
    accuracy, sections = gensim.evaluate_word_analogies(tmp_path / "a.txt", restrict_vocab=25)
    _, spearman, unknown = gensim.evaluate_word_pairs(tmp_path / "s.tsv")
    assert scores["analogy_accuracy"] == accuracy > 0
    assert (
        scores["analogy_coverage"] == len(sections[0]["correct"] + sections[0]["incorrect"]) / 600
    )
    assert scores["similarity_spearman"] == pytest.approx(spearman.statistic, abs=1e-3)
    assert scores["similarity_coverage"] == pytest.approx(1 - unknown / 100)


def test_word_files_of_unknown_words_give_no_score(model, tmp_path):
    (tmp_path / "a").write_text("a b c d")
    (tmp_path / "s").write_text("a,b,1\nc d 2")
    assert score_analogies(model.vectors, tmp_path / "a", 99) == {"analogy_coverage": 0}
    assert score_similarities(model.vectors, tmp_path / "s") == {"similarity_coverage": 0}


def test_a_wrong_line_in_a_word_file_is_named(model, tmp_path):
    (tmp_path / "a").write_text(": one\na b c")
    (tmp_path / "s").write_text("a b 1\nc d nan")
    with pytest.raises(UserError, match="a, line 2: an analogy is four words"):
        score_analogies(model.vectors, tmp_path / "a", 99)
    with pytest.raises(UserError, match="s, line 2: give two words and a rating"):
        score_similarities(model.vectors, tmp_path / "s")


def test_the_map_groups_topics_and_the_projector_has_every_word(model, tmp_path):
    evaluate(model, tmp_path)
    picture = ElementTree.parse(tmp_path / "attachments" / "words.svg")
    dots = picture.findall("{*}circle")
    places = {dot[0].text: complex(int(dot.get("cx")), int(dot.get("cy"))) for dot in dots}
    assert places.keys() == set(WORDS)
    for topic in TOPICS:
        nearest = sorted(places, key=lambda word: abs(places[word] - places[topic[0]]))
        assert set(nearest[:8]) == set(topic)
    projector = tmp_path / "attachments" / "projector"
    labels = (projector / "metadata.tsv").read_text(encoding="utf-8").splitlines()
    assert labels == list(model.vectors.words)
    table = np.loadtxt(projector / "vectors.tsv", delimiter="\t")
    np.testing.assert_allclose(table, model.vectors.array, rtol=1e-3)


def test_a_vocabulary_of_two_words_is_evaluated(tmp_path):
    tiny = trained(tmp_path, text_splits(tmp_path, ["yes no"] * 3))
    assert evaluate(tiny, tmp_path, ["no yes"])[0].scores["known_words"] == 100
