import pytest
import stopwordsiso

from textmill.errors import UserError
from textmill.text.stopwords import detect_language, read_stop_words, stop_words


@pytest.mark.parametrize(
    ("language", "listed", "kept"),
    [
        ("en", "the of it's", "not no never don't cannot without good great best bad problem"),
        ("de", "der und für", "nicht kein keine nie ohne gut besser schlecht"),
        ("id", "yang dan di", "tidak tak bukan belum jangan tanpa baik"),
        ("fr", "le et", "ne pas jamais sans bon bien"),
        ("es", "el y", "no nunca ninguna sin bueno mejor"),
        ("ru", "и в", "не нет никогда хорошо лучше"),
        ("zh", "的 了", "不 没 好"),
    ],
)
def test_function_words_are_listed_but_no_negation_or_opinion(language, listed, kept):
    assert set(listed.split()) <= stop_words(language)
    assert not set(kept.split()) & stop_words(language)


def test_every_language_has_a_list():
    assert all(len(stop_words(code)) > 20 for code in stopwordsiso.langs())


def test_codes():
    assert stop_words("EN-gb") == stop_words("en")
    assert stop_words(None) == frozenset()
    with pytest.raises(UserError, match=r"'english'.* en,"):
        stop_words("english")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The council met on Monday, and it agreed to a new budget.", "en"),
        ("Der Rat hat am Montag einen neuen Haushalt beschlossen.", "de"),
        ("Dewan bertemu pada hari Senin dan menyetujui anggaran yang baru.", "id"),
        ("Le conseil a voté lundi un budget pour les écoles de la ville.", "fr"),
        ("El consejo aprobó el lunes un presupuesto para las escuelas y los parques.", "es"),
        ("De raad heeft maandag een begroting voor de scholen van het dorp gekozen.", "nl"),
        ("Он сказал, что это было в понедельник.", "ru"),
        ("他们在星期一通过了这个新的预算。", "zh"),
        ("Tom sings.", None),
        ("1 2 3", None),
    ],
)
def test_language_of_a_text(text, language):
    assert detect_language(text) == language


def test_a_users_file_loses_only_its_negations(tmp_path):
    file = tmp_path / "stop.txt"
    file.write_bytes("\ufeff# daftar\r\nYang\r\ndan, baik\r\n\r\ntidak\r\nnot\r\n".encode())
    assert read_stop_words(file) == {"yang", "dan", "baik"}


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.txt"):
        read_stop_words(tmp_path / "absent.txt")
