"""The method that learns: which words summaries keep, and then which sentences."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from textmill.models.extractive.document import Document, Floats
from textmill.models.extractive.features import BUCKETS, Features, WordRecord
from textmill.models.kind import Trained

if TYPE_CHECKING:
    from textmill.training.checkpoints import Arrays


@dataclass(frozen=True)
class WordModel:
    record: WordRecord
    weights: Floats
    reference_words: float

    def sentence_features(self, features: Features, own: Floats | None = None) -> Floats:
        logits = features.of_words(self.record, own) @ self.weights
        return features.of_sentences(logits, self.reference_words)


@dataclass(frozen=True)
class Ranker:
    words: WordModel
    sentence_weights: Floats
    phrase_weights: Floats  # (BUCKETS,)

    def __call__(self, document: Document) -> Floats:
        features = Features(document)
        rows, columns, values = features.phrases()
        scores: Floats = self.words.sentence_features(features) @ self.sentence_weights
        return scores + np.bincount(rows, values * self.phrase_weights[columns])

    def saved(self, penalty: float) -> Trained:
        record = asdict(self.words.record)
        tables = {"seen": record.pop("seen"), "kept": record.pop("kept")}
        weights: Arrays = {"words": self.words.weights, "sentences": self.sentence_weights}
        for name, table in {**tables, "phrases": self.phrase_weights}.items():
            weights[f"{name}.buckets"] = np.flatnonzero(table).astype(np.int32)
            weights[f"{name}.values"] = table[table != 0].astype(np.float32)
        facts = {**record, "reference_words": self.words.reference_words, "penalty": penalty}
        return Trained(weights, facts)

    @classmethod
    def restored(cls, weights: Arrays, facts: dict[str, float]) -> Self:
        def table(name: str) -> Floats:
            whole = np.zeros(BUCKETS)
            whole[weights[f"{name}.buckets"]] = weights[f"{name}.values"]
            return whole

        record = WordRecord(table("seen"), table("kept"), facts["documents"], facts["kept_share"])
        words = WordModel(record, weights["words"], facts["reference_words"])
        return cls(words, weights["sentences"], table("phrases"))
