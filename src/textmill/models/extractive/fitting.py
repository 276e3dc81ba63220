"""Training the ranker on pairs of documents and summaries."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

import numpy as np
from scipy import optimize, sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from textmill.data.splits import Example, Splits
from textmill.errors import UserError
from textmill.models.extractive.document import Floats, Integers
from textmill.models.extractive.features import BUCKETS, Features, WordRecord, bucket
from textmill.models.extractive.length import by_key
from textmill.models.extractive.ranker import Ranker, WordModel
from textmill.models.extractive.selection import Extractor
from textmill.models.extractive.settings import RankerSettings
from textmill.models.kind import Trained
from textmill.text.overlap import ngram_counts, rouge_words, shared_ngrams
from textmill.text.words import words

log = logging.getLogger(__name__)

_PENALTIES = (10.0, 3.0, 1.0, 0.3)
_FEATURE_SCALE = 0.1  # of standardised features; the penalty bears less on larger ones
_FEWEST_USES = 3  # of a phrase
_SHARPNESS = 2.0  # how strongly the target prefers a document's best sentences
_STEPS = 100


@dataclass(frozen=True)
class _Row:
    features: Features
    references: tuple[str, ...]
    kept: Floats  # 1 for each of `features.words` that stands in a reference


@dataclass(frozen=True)
class _Choices:
    """The sentences of many documents, and the share of each document's choice that they earn."""

    table: Any  # (sentences, weights), sparse
    target: Floats
    sizes: Integers  # (documents,)

    def loss(self, weights: Floats) -> tuple[float, Floats]:
        """Cross-entropy and its gradient."""
        log_chances = _log_softmax(self.table @ weights, self.sizes)
        gradient = self.table.T @ (np.exp(log_chances) - self.target)
        return -float(self.target @ log_chances), gradient


def fit_ranker(reader: Extractor, splits: Splits, settings: RankerSettings) -> Trained:
    # The products are too small to share out, and one thread always adds in the same order.
    with threadpool_limits(limits=1):
        return _fit(reader, splits, settings)


def _fit(reader: Extractor, splits: Splits, settings: RankerSettings) -> Trained:
    train = list(_rows(reader, by_key(splits, "train"), settings.max_words))
    if not any(len(row.features.document) > 1 for row in train):
        raise UserError(
            "The ranker learns to choose among a text's sentences, and no training text has more "
            "than one. Check the source column, or use the model transformer."
        )
    valid = list(_rows(reader, by_key(splits, "valid"), settings.max_words // 4))
    word_model = _fit_words(train)
    cost = _sentence_cost(train, word_model.reference_words)

    dense = np.vstack([word_model.sentence_features(row.features, row.kept) for row in train])
    scale = _FEATURE_SCALE / np.where(dense.std(0) > 1e-9, dense.std(0), np.inf)
    phrases = _phrase_table(train)
    common = np.flatnonzero(np.bincount(phrases.indices, minlength=BUCKETS) >= _FEWEST_USES)
    choices = _choices(train, dense * scale, phrases[:, common], cost)

    penalties = _PENALTIES if settings.penalty is None else (settings.penalty,)
    fits = dict(_fits(choices, penalties))
    penalty = penalties[0]
    if valid:
        dense = np.vstack([word_model.sentence_features(row.features) for row in valid])
        held_out = _choices(valid, dense * scale, _phrase_table(valid)[:, common], cost)
        penalty = min(fits, key=lambda penalty: held_out.loss(fits[penalty])[0])
    log.info("Ranker: learned from %d documents, with a penalty of %g.", len(train), penalty)

    phrase_weights = np.zeros(BUCKETS)
    phrase_weights[common] = fits[penalty][len(scale) :]
    return Ranker(word_model, fits[penalty][: len(scale)] * scale, phrase_weights).saved(penalty)


def _rows(reader: Extractor, examples: list[Example], most_words: int) -> Iterator[_Row]:
    for example in examples:
        document = reader.read(example.source)
        if len(document) and example.references:
            features = Features(document)
            kept = np.isin(features.words, list(map(bucket, words(" ".join(example.references)))))
            yield _Row(features, example.references, kept.astype(np.float64))
            most_words -= int(document.lengths.sum())
        if most_words <= 0:
            return


def _fit_words(rows: list[_Row]) -> WordModel:
    found = np.concatenate([row.features.words for row in rows])
    kept = np.concatenate([row.kept for row in rows])
    record = WordRecord(
        seen=np.bincount(found, minlength=BUCKETS).astype(np.float64),
        kept=np.bincount(found, kept, BUCKETS).astype(np.float64),
        documents=len(rows),
        kept_share=float((kept.sum() + 1) / (len(kept) + 2)),
    )
    table = [row.features.of_words(record, row.kept) for row in rows]
    # Two blank rows change no weight, and make sure that both answers occur.
    blank = np.zeros((2, table[0].shape[1]))
    regression = LogisticRegression(solver="newton-cholesky", fit_intercept=False)
    regression.fit(np.vstack([*table, blank]), np.append(kept, [0, 1]))
    length = fmean(len(words(text)) for row in rows for text in row.references)
    return WordModel(record, regression.coef_[0], max(length, 1.0))


def _sentence_cost(rows: list[_Row], reference_words: float) -> float:
    """What to add to a sentence's length when judging its overlap with the reference.

    For one-sentence summaries that is the reference's length, as in ROUGE's F-score. The more
    sentences share a summary, the less it matters how much of it one of them covers.
    """
    typical = median(len(found) for row in rows for found in row.features.document.words)
    return float(reference_words / max(1, reference_words / typical) ** 2)


def _phrase_table(rows: list[_Row]) -> Any:
    sizes = [len(row.features.document) for row in rows]
    sentences, columns, values = zip(*(row.features.phrases() for row in rows), strict=True)
    starts = np.cumsum(sizes) - sizes
    shifted = np.concatenate([own + start for own, start in zip(sentences, starts, strict=True)])
    cells = (np.concatenate(values), (shifted, np.concatenate(columns)))
    return sparse.csr_array(cells, shape=(sum(sizes), BUCKETS))


def _choices(rows: list[_Row], dense: Floats, phrases: Any, cost: float) -> _Choices:
    sizes = np.array([len(row.features.document) for row in rows])
    gains = np.concatenate([_gains(row, cost) for row in rows])
    target = np.exp(_log_softmax(_SHARPNESS * gains / max(gains.std(), 1e-9), sizes))
    return _Choices(sparse.hstack([sparse.csr_array(dense), phrases], format="csr"), target, sizes)


def _gains(row: _Row, cost: float) -> Floats:
    """Each sentence's worth to a summary, beside the mean of its document's."""
    references = [ngram_counts(rouge_words(text), 1) for text in row.references]
    sentences = [ngram_counts(rouge_words(text), 1) for text in row.features.document.sentences]
    shared = np.array([[shared_ngrams(own, other) for other in references] for own in sentences])
    gains: Floats = shared.mean(axis=1) / (row.features.document.lengths + cost)
    return gains - float(gains.mean())


def _fits(choices: _Choices, penalties: tuple[float, ...]) -> Iterator[tuple[float, Floats]]:
    def objective(weights: Floats, penalty: float) -> tuple[float, Floats]:
        loss, gradient = choices.loss(weights)
        return loss + penalty / 2 * float(weights @ weights), gradient + penalty * weights

    weights = np.zeros(choices.table.shape[1])
    options = {"maxiter": _STEPS, "ftol": 1e-7}
    for penalty in penalties:  # each fit starts from the one before
        found = optimize.minimize(objective, weights, (penalty,), "L-BFGS-B", True, options=options)
        weights = found.x
        yield penalty, weights


def _log_softmax(scores: Floats, sizes: Integers) -> Floats:
    """Within each document."""
    starts = sizes.cumsum() - sizes
    scores = scores - np.maximum.reduceat(scores, starts).repeat(sizes)
    return scores - np.log(np.add.reduceat(np.exp(scores), starts)).repeat(sizes)
