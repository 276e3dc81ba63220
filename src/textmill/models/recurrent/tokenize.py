"""A word vocabulary for each side, fitted on the training rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from textmill.errors import UserError
from textmill.files import read_json, write_json
from textmill.models.kind import TokenizeJob
from textmill.models.recurrent.settings import WordSettings
from textmill.models.seq2seq.codec import Codec, Side
from textmill.models.seq2seq.encoding import encode_splits, training_texts
from textmill.models.seq2seq.sources import source_language
from textmill.text.stopwords import read_stop_words, stop_words
from textmill.text.tokenizer import END, RESERVED, START
from textmill.text.vocabulary import Vocabulary, WordRules

_LONGEST = 400  # words, where the data decides: one stray row must not set the window


def tokenize(job: TokenizeJob[WordSettings]) -> dict[str, float]:
    if not job.inherited:
        _fit_both_sides(job)
    return encode_splits(job, read_codec(job.tokenizer))


def _fit_both_sides(job: TokenizeJob[WordSettings]) -> None:
    settings = job.settings
    # The target keeps its accents and its stop words: it is what the user will read.
    target_rules = WordRules(settings.expand_contractions)
    source_rules = replace(
        target_rules, fold_accents=settings.fold_accents, stop_words=_stop_words(job)
    )
    source = _fit(job, "source", source_rules)
    target = _fit(job, "target", target_rules)
    limits = {
        "source": settings.source_tokens or _longest(job, "source", source),
        "target": settings.target_tokens or _longest(job, "target", target) + 2,
    }
    write_json(job.tokenizer / "limits.json", limits)


def read_codec(folder: Path) -> Codec:
    limits = read_json(folder / "limits.json")
    return Codec(
        Side(Vocabulary.load(folder / "source.json"), limits["source"], (), ()),
        Side(Vocabulary.load(folder / "target.json"), limits["target"], (START,), (END,)),
    )


def _stop_words(job: TokenizeJob[WordSettings]) -> frozenset[str]:
    settings = job.settings
    if settings.stop_words:
        return read_stop_words(job.resources / settings.stop_words)
    if settings.drop_stop_words or (settings.drop_stop_words is None and job.task == "summarize"):
        return stop_words(settings.language or source_language(job.splits))
    return frozenset()


def _fit(job: TokenizeJob[WordSettings], column: str, rules: WordRules) -> Vocabulary:
    texts: Iterator[str] = chain.from_iterable(training_texts(job.splits, column))
    vocabulary = Vocabulary.fit(texts, rules, job.settings.vocabulary, job.settings.min_count)
    if vocabulary.size == RESERVED:
        raise UserError(
            f"No word of the training {column}s is left for the vocabulary. Lower "
            "tokenize.min_count, or keep the stop words with tokenize.drop_stop_words=false."
        )
    vocabulary.save(job.tokenizer / f"{column}.json")
    return vocabulary


def _longest(job: TokenizeJob[WordSettings], column: str, vocabulary: Vocabulary) -> int:
    rows = chain.from_iterable(map(vocabulary.encode, training_texts(job.splits, column)))
    return min(max(map(len, rows)), _LONGEST)
