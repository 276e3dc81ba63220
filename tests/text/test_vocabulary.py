import pytest

from textmill.text.stopwords import stop_words
from textmill.text.tokenizer import END, RESERVED, START, UNKNOWN
from textmill.text.vocabulary import Vocabulary, WordRules

CONTRACTIONS, FOLDING = WordRules(expand_contractions=True), WordRules(fold_accents=True)
REVIEWS = WordRules(expand_contractions=True, stop_words=stop_words("en"))


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        (WordRules(), "A great START, high end!", "a great start high end"),
        (WordRules(), "<s> </s> <unk>", "s s unk"),
        (WordRules(), "我爱 Tom 的猫。", "我爱 tom 的猫"),
        (CONTRACTIONS, "I’m sure it's Tom's; we won't", "i am sure it is tom's we will not"),
        (CONTRACTIONS, "Wie geht's? C'est l'eau", "wie geht's c'est l'eau"),
        (REVIEWS, "This is not good", "not good"),
        (REVIEWS, "It isn't good and I can't eat it", "not good not eat"),
        (FOLDING, "Grüße, Œuvre, Łódź, Việt", "grusse oeuvre lodz viet"),
        (FOLDING, "Мой ёж, καλημέρα, नमस्ते, 한국어, がぱ", "мой ёж καλημέρα नमस्ते 한국어 がぱ"),
    ],
)
def test_text_rules(tmp_path, rules, text, expected):
    Vocabulary.fit([text], rules, size=100).save(tmp_path / "words.json")
    vocabulary = Vocabulary.load(tmp_path / "words.json")
    [ids] = vocabulary.encode([text])
    assert min(ids) >= RESERVED
    assert vocabulary.decode([[START, *ids, END]]) == [expected]


def test_rare_and_unseen_words_are_unknown():
    texts = ["b a b c", "a b"]
    for limits in ({"size": RESERVED + 2}, {"size": 100, "min_count": 2}):
        vocabulary = Vocabulary.fit(texts, WordRules(), **limits)
        assert vocabulary.encode(["b a c d"]) == [[RESERVED, RESERVED + 1, UNKNOWN, UNKNOWN]]


def test_a_text_of_stop_words_is_not_empty():
    assert Vocabulary.fit(["tea"], REVIEWS, size=100).encode(["it is the"]) == [[UNKNOWN]]
