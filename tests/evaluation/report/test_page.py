import math
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.evaluation.judge import Prediction
from textmill.evaluation.report.charts import axis
from textmill.evaluation.report.content import Champion, Contest, DataChecks, Report
from textmill.evaluation.report.marking import LONGEST, mark
from textmill.evaluation.report.page import render
from textmill.evaluation.verdict import Verdict
from textmill.training.history import Epoch


def report_of(text="Some words", **changes):
    """A report with `text` wherever a user's own words can stand."""
    data = DataChecks(
        validation={
            "rows_read": 1200,
            "rows_rejected": 25,
            "rejected": {text: 25},
            "files_read": [text],
            "files_not_read": {text: text},
        },
        expectations=[{"description": text, "success": False, "result": {"unexpected_count": 25}}],
        splits={"rows": {"train": 1000, "test": 175}, "dropped": {}, "copied_from_train": []},
        rejected=[{"file": text, "line": "7", "reason": text, "text": text}],
        findings=[text],
    )
    report = Report(
        project=text,
        run=text,
        parameters={"task": "translate", "model": "transformer", "data.source": text},
        metric="chrf",
        metrics={
            "bleu": 30.0,
            "chrf": 51.234,
            "baselines": {"copy": {"chrf": 9.5}},
            "signatures": {"chrf": text},
        },
        history=[Epoch(1, 3.0, 2.5), Epoch(2, 2.0, 2.25), Epoch(3, 1.0, 2.4)],
        data=data,
        predictions=[Prediction(text, (text,), text)],
        verdict=Verdict(True, f"Promoted: {text}", "chrf", 51.2, 50, "champion", 1.2, 0.4, 2.0),
        contests=[Contest(text, [text], text, 60, f"other {text}", 40)],
        champion=Champion(text, {"task": "translate", "model": "lstm", "train.units": "9"}, 900),
    )
    return replace(report, **changes)


class Page(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(render(report))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_page_tells_the_verdict_scores_losses_and_data():
    text = " ".join(Page(report_of()).text.split())
    assert "Promoted: Some words" in text
    assert "chrf decides 51.23 9.50 bleu 30.00 –" in text
    assert "lowest at epoch 2: 2.25" in text
    assert "Some words not met 25" in text
    assert "the first 1 of 25" in text
    assert "Changed since: model lstm → transformer, training rows 900 → 1,000." in text


@pytest.mark.parametrize("markup", ["<script>x</script>", '"><img src=x>', "</style></title><a>"])
def test_markup_in_the_data_adds_no_element(markup):
    page = Page(report_of(markup, contests=[Contest(markup, [markup], markup, 60, "x", 40)]))
    harmless = Page(report_of(contests=[Contest("a", ["a"], "a", 60, "x", 40)]))
    assert {tag for tag, _ in page.tags} == {tag for tag, _ in harmless.tags}
    assert markup in page.text


def test_a_map_of_words_is_an_image_inside_the_page():
    parameters = {"task": "embed", "model": "word2vec"}
    page = Page(report_of(parameters=parameters, contests=[], word_map=b"<svg><script/></svg>"))
    addresses = [found[key] for _, found in page.tags for key in ("src", "href") if key in found]
    assert [address[:18] for address in addresses] == ["data:,", "data:image/svg+xml"]
    assert "script" not in dict(page.tags)
    assert "Nearest words" in page.text


def test_the_largest_changes_are_shown_first():
    contests = [Contest(f"row{gain:+}!", ["r"], "a", 50 + gain, "b", 50) for gain in range(-7, 10)]
    text = Page(report_of(contests=contests)).text
    shown = sorted(
        (gain for gain in range(-7, 10) if f"row{gain:+}!" in text),
        key=lambda gain: text.index(f"row{gain:+}!"),
    )
    assert shown == [9, 8, 7, 6, 5, -7, -6, -5, -4, -3]
    assert "of 17 rows, 9 got better and 7 worse" in " ".join(text.split())


@pytest.mark.parametrize(
    ("history", "curves"),
    [
        ([], 0),
        ([Epoch(1, 2.0, 2.0)], 2),
        ([Epoch(0, math.nan, 3.0), Epoch(1, 2.0, math.inf)], 2),
        ([Epoch(1, 0.0, math.nan)], 2),
        ([Epoch(1, math.nan, math.nan)], 0),
    ],
)
def test_any_history_can_be_drawn(history, curves):
    lines = [found for tag, found in Page(report_of(history=history)).tags if tag == "polyline"]
    assert len(lines) == curves
    assert not any("n" in line["points"] for line in lines)


@pytest.mark.parametrize(
    ("verdict", "says"),
    [
        (None, "Not judged"),
        (Verdict(False, "Not promoted: rolled back.", "chrf"), "Not promoted: rolled back."),
        (Verdict(False, "Not promoted: same.", "chrf", 5, 5, "champion", 0, 0, 0), "same."),
    ],
)
def test_a_run_needs_no_contest(verdict, says):
    text = Page(report_of(verdict=verdict, contests=[], champion=None)).text
    assert says in text
    assert "Against the champion" not in text


@pytest.mark.parametrize(
    ("text", "other", "marked"),
    [
        ("The red cat sleeps.", "The cat sleeps.", ["red"]),
        ("A big old dog barks!", "A cat barks.", ["big old dog", "!"]),
        ("我喜欢猫。", "我喜欢狗。", ["猫"]),
        ("मैं किताब पढ़ता हूँ", "मैं किताबें पढ़ता हूँ", ["किताब"]),
        ("هذا كتاب جديد", "هذا كتابي جديد", ["كتاب"]),
        ("Same  words", "Same words", []),
    ],
)
def test_whole_words_are_marked(text, other, marked):
    assert [span.text for span in mark(text, other) if span.differs] == marked


@given(st.text(), st.text())
def test_marking_keeps_the_text(text, other):
    assert "".join(span.text for span in mark(text, other)) == text
    assert not any(span.differs for span in mark(text, text))


def test_a_long_text_is_cut():
    assert mark("word " * 100_000, "")[0].text == "word " * (LONGEST // 5) + "…"


@given(st.lists(st.floats(-1e6, 1e6), min_size=1))
def test_an_axis_spans_its_values_with_few_ticks(values):
    spanning = axis(values, 0, 100)
    assert 2 <= len(spanning.ticks) <= 9
    assert all(0 <= spanning.at(value) <= 100 for value in values)
