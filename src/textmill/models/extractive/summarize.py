"""A summary with no project and no training."""

from numbers import Integral
from pathlib import Path

from textmill.errors import UserError, suggestion
from textmill.models.extractive.methods import METHODS
from textmill.models.extractive.selection import Extractor, length_or_usual
from textmill.text.clean import CleaningRules, clean_text
from textmill.text.stopwords import check_language, read_stop_words

DEFAULT_METHOD = "textrank"
_CLEANING = CleaningRules()


def summarize(
    text: str,
    method: str | None = None,
    sentences: int | None = None,
    words: int | None = None,
    language: str | None = None,
    stop_words: Path | None = None,
) -> str:
    """The text's best sentences, one a line, in its own order and wording."""
    method = method or DEFAULT_METHOD
    if method not in METHODS:
        if method == "ranker":
            raise UserError(
                "The ranker learns from your own summaries. Train one with `textmill init DIR "
                "--task summarize --model ranker ...`, then give it as the model."
            )
        raise UserError(f"There is no method {method!r}. {suggestion(method, METHODS)}")
    for name, limit in (("sentences", sentences), ("words", words)):
        if limit is not None and not (isinstance(limit, Integral) and limit > 0):
            raise UserError(f"{name} must be a whole number of 1 or more, not {limit!r}.")
    extractor = Extractor(
        METHODS[method],
        None if language is None else check_language(language),
        None if stop_words is None else read_stop_words(Path(stop_words)),
    )
    ranking = extractor.rank(clean_text(text, _CLEANING))
    return ranking.summary(length_or_usual(method, sentences, words))
