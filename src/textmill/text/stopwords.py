"""Stop words, and telling a text's language by them. A negation is never a stop word."""

import re
import tomllib
from collections import Counter
from functools import cache
from itertools import chain
from pathlib import Path

from textmill.errors import UserError
from textmill.text.words import words

_SAMPLE = 400  # characters that tell a language
_FEWEST_VOTES = 2  # one word may be a name: Tom is a Czech stop word


def stop_words(language: str | None) -> frozenset[str]:
    """The list for an ISO 639-1 code, spelled as `words` spells them. None has an empty list."""
    return frozenset() if language is None else _stop_words(check_language(language))


def check_language(language: str) -> str:
    """The code in `en`, `EN` or `en-GB`, if there is a list for it."""
    code = language.lower().replace("_", "-").partition("-")[0]
    if code not in _raw_lists():
        raise UserError(
            f"There are no stop words for the language {language!r}. Give a file of stop words, "
            f"or one of these codes: {', '.join(sorted(_raw_lists()))}."
        )
    return code


def detect_language(text: str) -> str | None:
    """The language whose stop words are most frequent in the text's start, if it holds a few."""
    return _language_of(words(text[:_SAMPLE]))


def read_stop_words(file: Path) -> frozenset[str]:
    """A user's list, less its negations. `#` starts a comment."""
    from textmill.text.lines import read_text

    listed = words(re.sub("#.*", "", read_text(file)), segmented=True)
    return frozenset(listed) - _matching(listed, "negations", _language_of(listed), "en")


def is_negation(word: str, language: str | None) -> bool:
    return bool(_matching([word], "negations", language, "en"))


def _language_of(sample: list[str]) -> str | None:
    votes = Counter(chain.from_iterable(filter(None, map(_languages_by_word().get, sample))))
    if max(votes.values(), default=0) < _FEWEST_VOTES:
        return None
    for code in _tables()["function_words"]:
        votes[code] += (votes[code] + 1) // 2  # these lists are a fraction of the others' size
    return max(votes, key=votes.__getitem__)


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _raw_lists() -> dict[str, frozenset[str]]:
    import stopwordsiso

    lists = {code: frozenset(text.split()) for code, text in _tables()["function_words"].items()}
    for code in sorted(stopwordsiso.langs() - lists.keys()):
        lists[code] = frozenset(stopwordsiso.stopwords(code))
    return lists


@cache
def _languages_by_word() -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for code, listed in _raw_lists().items():
        for word in listed:
            # A digit says nothing about a language, and Malay's list would outvote Indonesian's.
            if not word.isdigit() and code != "ms":
                index.setdefault(word, []).append(code)
    return index


@cache
def _stop_words(code: str) -> frozenset[str]:
    entries = (words(entry, segmented=True) for entry in _raw_lists()[code])
    listed = [entry[0] for entry in entries if len(entry) == 1]
    kept = _matching(listed, "negations", code) | _matching(listed, "opinions", code)
    return frozenset(listed) - kept


def _matching(listed: list[str], table: str, *codes: str | None) -> set[str]:
    patterns = " ".join(_tables()[table].get(code or "", "") for code in codes).split()
    return set(filter(re.compile("|".join(patterns)).fullmatch, listed))
