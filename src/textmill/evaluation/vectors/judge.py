"""The judge of the task `embed`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from pydantic import Field

from textmill.evaluation.judge import EvaluateJob, Evaluation, Judge, Prediction, ScoredRows
from textmill.settings import ResourceFile, Settings

if TYPE_CHECKING:
    from textmill.data.splits import Example, Split, Splits
    from textmill.evaluation.judge import Counts
    from textmill.models.model import Model
    from textmill.models.word2vec.vectors import WordVectors

_SAMPLES, _MAPPED = 50, 300  # words
_COMMONPLACE = 1e-3  # a word above this share of a long text is mostly grammar


class VectorScoreSettings(Settings):
    analogies: ResourceFile | None = Field(None, description="A file of analogies to score")
    analogy_words: int = Field(30_000, ge=4, description="Analogies use this many frequent words")
    similarities: ResourceFile | None = Field(None, description="A file of rated word pairs")


class VectorJudge(Judge[VectorScoreSettings]):
    settings_type = VectorScoreSettings

    @property
    def metric(self) -> str:
        return "word_accuracy"

    def predict(self, model: Model, splits: Splits, split: Split) -> list[Prediction]:
        words = [model.vectors.words[number] for number in _telling(model.vectors, _SAMPLES)]
        neighbours = model.predict_clean(words)
        return [Prediction(word, (), near) for word, near in zip(words, neighbours, strict=True)]

    def evaluate(self, job: EvaluateJob) -> Evaluation:
        from textmill.evaluation.vectors import held_out, pictures, word_tests
        from textmill.models.model import open_model

        vectors, settings = open_model(job.model).vectors, self.settings
        questions = held_out.ask(vectors, job.splits.examples(job.split))
        counts = {
            "model": held_out.model_counts(vectors, questions),
            "frequency": held_out.frequency_counts(vectors, questions),
        }
        scores = {
            self.metric: self.reduce(counts["model"].sum(axis=0)),
            "known_words": 100 * questions.known_share,
        }
        signatures = {
            self.metric: f"line-up:{held_out.LINE_UP}|reach:{held_out.REACH}"
            f"|row:{held_out.MOST_A_ROW}"
        }
        if settings.analogies:
            file = job.resources / settings.analogies
            scores |= word_tests.score_analogies(vectors, file, settings.analogy_words)
            signatures["analogy_accuracy"] = f"{file.name}|3CosAdd|words:{settings.analogy_words}"
        if settings.similarities:
            scores |= word_tests.score_similarities(vectors, job.resources / settings.similarities)
            signatures["similarity_spearman"] = f"{settings.similarities}|cosine"
        pictures.draw_map(vectors, _telling(vectors, _MAPPED), job.attachments / "words.svg")
        pictures.write_projector(vectors, job.attachments / "projector")
        baselines = {"frequency": {self.metric: self.reduce(counts["frequency"].sum(axis=0))}}
        return Evaluation(scores, baselines, signatures, counts)

    def score_rows(self, model: Model, examples: Sequence[Example]) -> ScoredRows:
        from textmill.evaluation.vectors import held_out

        questions = held_out.ask(model.vectors, examples)
        return ScoredRows(held_out.model_counts(model.vectors, questions), None)

    def reduce(self, totals: Counts) -> float:
        hits, questions = totals
        return float(100 * hits / questions) if questions else 0.0


def _telling(vectors: WordVectors, count: int) -> list[int]:
    """The ids of frequent words: where there are enough, not those of grammar or numbers."""
    counts = vectors.vocabulary.counts
    ceiling = _COMMONPLACE * sum(counts)
    telling = (n for n, word in enumerate(vectors) if counts[n] < ceiling and not word.isdigit())
    chosen = list(islice(telling, count))
    return chosen if len(chosen) == count else list(range(min(count, len(vectors))))
