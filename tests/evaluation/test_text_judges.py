import subprocess
import sys

import pytest
from sacrebleu.metrics import BLEU, CHRF
from support.library import train_model, write_splits

from textmill.data.splits import Example
from textmill.evaluation import neighbours
from textmill.evaluation.bleu import tokenizer_for
from textmill.evaluation.judge import EvaluateJob, Prediction, judge_type
from textmill.models.model import open_model

TRAIN = [
    ("Der Hund schläft im Garten.", "The dog sleeps in the garden."),
    ("Ich trinke gern heißen Tee.", "I like to drink hot tea."),
    ("Wo ist der Bahnhof?", "Where is the station?"),
]
TEST = [
    ("Der Hund schläft im Haus.", "The dog sleeps in the house."),
    ("Der Hund schläft im Haus.", "The dog is asleep indoors."),
    ("Ich trinke gern Kaffee.", "I like to drink coffee."),
]


def judge_for(task, **settings):
    kind = judge_type(task)
    return kind(kind.settings_type(**settings))


def evaluate(judge, splits, outputs):
    rows = zip(splits.examples("test"), outputs, strict=True)
    predictions = [Prediction(row.source, row.references, output) for row, output in rows]
    folder = splits.folder
    return judge.evaluate(EvaluateJob(folder, splits, "test", predictions, folder, folder))


def test_translations_score_as_in_sacrebleu(tmp_path):
    outputs = ["The dog is asleep in the house.", "i like to drink coffee"]
    judge = judge_for("translate")
    result = evaluate(judge, write_splits(tmp_path, TRAIN, test=TEST), outputs)

    streams = [[TEST[0][1], TEST[2][1]], [TEST[1][1], None]]
    for name, peer in {"bleu": BLEU(), "chrf": CHRF()}.items():
        assert result.scores[name] == pytest.approx(peer.corpus_score(outputs, streams).score)
        assert result.signatures[name] == str(peer.get_signature())
    assert result.scores["bleu_plain"] > result.scores["bleu"]
    assert (result.scores["exact_match"], result.scores["distinct"]) == (0, 100)
    assert result.baselines["nearest_neighbour"]["chrf"] > result.baselines["copy"]["chrf"]
    for system, scores in {"model": result.scores, **result.baselines}.items():
        assert judge.reduce(result.counts[system].sum(0)) == scores["chrf"]


@pytest.mark.parametrize(
    ("metric", "outputs", "score"),
    [
        ("exact_match", ["The dog is asleep indoors.", "I like to drink coffee"], 50),
        ("bleu_plain", ["the dog is asleep, indoors", "I LIKE TO DRINK COFFEE!"], 100),
        ("bleu", ["", ""], 0),
        ("chrf", ["", ""], 0),
    ],
)
def test_the_main_metric_is_a_setting(tmp_path, metric, outputs, score):
    examples = write_splits(tmp_path, TEST).examples("test")
    judge = judge_for("translate", metric=metric)
    assert judge.score_outputs(outputs, examples) == pytest.approx(score)


@pytest.mark.parametrize(
    ("reference", "tokenizer"),
    [
        ("The dog 犬 sleeps in the old house.", "13a"),
        ("Собака спит в старом доме.", "13a"),
        ("Tom 的狗在房子里睡觉。", "zh"),
        ("犬は家で寝ています。", "char"),
        ("개가 집에서 자요.", "char"),
        ("สุนัขนอนอยู่ในบ้าน", "char"),
        ("कुत्ता घर में सोता है।", "intl"),
    ],
)
def test_bleu_suits_the_script(reference, tokenizer):
    assert tokenizer_for([(reference,)]) == tokenizer
    judge = judge_for("translate", metric="bleu")
    assert judge.score_outputs([reference], [Example(0, "", (reference,))]) == pytest.approx(100)


def test_nearest_neighbours(tmp_path):
    splits = write_splits(tmp_path, TRAIN)
    found = neighbours.nearest_targets(["wo ist ein BAHNHOF", "Tee trinken", "猫", "?"], splits)
    assert found == [TRAIN[2][1], TRAIN[1][1], TRAIN[0][1], TRAIN[0][1]]


def test_nearest_neighbours_without_spaces(tmp_path):
    splits = write_splits(tmp_path, [("今天下雨", "rain"), ("我喜欢茶", "tea"), ("。", "stop")])
    assert neighbours.nearest_targets(["他喜欢咖啡"], splits) == ["tea"]


def test_nearest_neighbours_are_found_by_their_rare_ngrams(tmp_path, monkeypatch):
    monkeypatch.setattr(neighbours, "_POSTINGS_A_QUERY", 200)
    pairs = [(f"das ist die nummer {n * 7919}", str(n)) for n in range(1, 1201)]
    found = neighbours.nearest_targets([s for s, _ in pairs], write_splits(tmp_path, pairs))
    assert found == [target for _, target in pairs]


def test_the_lead_baselines_length_comes_from_validation_rows(tmp_path):
    text = "Ships sail far. Bees make honey. Rain falls hard. Owls hunt mice."
    valid, test = [(text, "Ships sail far. Bees make honey.")], [(text, "Ships sail far.")]
    splits = write_splits(tmp_path, test, valid, test)
    judge = judge_for("summarize")
    folder, _ = train_model(tmp_path, "lead", "summarize", splits, decode={"sentences": 3})
    model = open_model(folder.path)

    result = evaluate(judge, splits, [row.output for row in judge.predict(model, splits, "test")])

    assert result.baselines["first_sentence"]["rougeLsum"] == 100
    assert result.baselines["lead"]["rougeLsum"] == pytest.approx(200 / 3)
    assert result.scores["rougeLsum"] == 50
    assert (judge.score_rows(model, splits.examples("test")).counts == result.counts["model"]).all()


def test_checking_parameters_imports_nothing_heavy():
    code = (
        "import sys, textmill.evaluation.translation, textmill.evaluation.summaries,"
        "textmill.models.extractive.kind;"
        "assert not {'nltk', 'numpy', 'sacrebleu'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
