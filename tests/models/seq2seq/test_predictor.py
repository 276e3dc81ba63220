import subprocess
import sys
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from textmill.models.seq2seq.codec import Codec, Side
from textmill.models.seq2seq.predictor import Generated, TextPredictor
from textmill.text.tokenizer import END

STORY = "The cat sat down. The dog ran off. A bird flew by. The sun went in."


class Characters:
    size = sys.maxunicode

    def encode(self, texts):
        return [list(map(ord, text)) for text in texts]

    def decode(self, rows):
        return ["".join(map(chr, row)) for row in rows]


def predict(task, texts, answer=str.upper, window=100, single=False, finished=True, **options):
    """The outputs, and what the network was given to read."""
    read = []

    def generate(sources):
        assert all(len(ids) <= window + 1 and ids[-1] == END for ids in sources)
        given = Characters().decode([ids[:-1] for ids in sources])
        read.extend(given)
        return [Generated(ids, finished) for ids in Characters().encode(map(answer, given))]

    description = SimpleNamespace(task=task, architecture={"single_sentences": single})
    side = Side(Characters(), window + 1)
    return TextPredictor(description, Codec(side, side), generate, **options).predict(texts), read


def test_a_model_of_single_sentences_translates_a_line_a_sentence_at_a_time():
    outputs, read = predict("translate", ["I am here. You are not.", "I am here."], single=True)
    assert outputs == ["I AM HERE. YOU ARE NOT.", "I AM HERE."]
    assert read == ["I am here.", "You are not."]


def test_a_model_of_paragraphs_reads_a_line_whole_if_it_fits():
    assert predict("translate", [STORY])[1] == [STORY]
    outputs, read = predict("translate", [STORY], window=40)
    assert outputs == [STORY.upper()]
    assert read == ["The cat sat down. The dog ran off.", "A bird flew by. The sun went in."]


def test_sentences_without_spaces_are_joined_without_them():
    assert predict("translate", ["我在这里。你不在。"], single=True)[0] == ["我在这里。你不在。"]


@given(st.text("ab .\n猫。", min_size=1, max_size=200), st.integers(1, 30), st.booleans())
def test_translation_drops_nothing(text, window, single):
    [output], _ = predict("translate", [text], window=window, single=single)
    assert "".join(output.split()) == "".join(text.upper().split())


def test_a_summarizer_trained_on_beginnings_reads_one_and_says_so(caplog):
    assert predict("summarize", [STORY, "Short."], window=17)[1] == ["The cat sat down.", "Short."]
    assert "1 of 2 texts are longer than the 18 tokens" in caplog.text


def first_sentence(text):
    return text[: text.index(".") + 1]


def test_a_pretrained_summarizer_reads_all_of_a_long_text():
    outputs, read = predict("summarize", [STORY], first_sentence, 40, pretrained=True)
    assert " ".join(read) == STORY
    assert outputs == ["The cat sat down. A bird flew by."]


def test_summaries_of_pieces_are_summarized_again_to_keep_a_limit():
    options = {"window": 40, "pretrained": True, "max_tokens": 20}
    assert predict("summarize", [STORY], first_sentence, **options)[0] == ["The cat sat down."]
    [unshortened], _ = predict("summarize", [STORY], str, **options)
    assert STORY.startswith(unshortened)


def test_a_summary_is_never_longer_than_its_text():
    assert predict("summarize", ["Nice\ntea."], lambda text: STORY)[0] == ["Nice tea."]


def test_a_text_under_the_minimum_length_is_its_own_summary():
    assert predict("summarize", ["Nice tea."], min_tokens=20) == (["Nice tea."], [])


def test_a_summary_stopped_by_the_limit_ends_on_a_whole_sentence_if_it_has_one(caplog):
    def cut_at(length):
        return predict("summarize", [STORY], lambda text: text[:length], finished=False)[0]

    assert cut_at(25) == ["The cat sat down."]
    assert cut_at(34) == ["The cat sat down. The dog ran off."]
    assert cut_at(7) == ["The cat"]
    titled = predict("summarize", [STORY], lambda text: "It is late. We met Dr.", finished=False)
    assert titled[0] == ["It is late."]
    assert "1 of 1 outputs were stopped by the length limit" in caplog.text


def test_predicting_needs_no_tensorflow():
    code = "import sys, textmill.models.seq2seq.predictor; assert 'tensorflow' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
