"""The kind `word2vec`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from textmill.machine import usable_cores
from textmill.models.kind import Kind, Predictor, TokenizeJob, Trained, TrainJob
from textmill.models.word2vec.settings import NeighbourSettings, TrainSettings, VocabularySettings

if TYPE_CHECKING:
    from textmill.data.profile import Profile
    from textmill.models.folder import ModelFolder
    from textmill.settings import Task

_WORDS_A_THREAD = 4_000_000  # with fewer, another thread saves seconds and costs quality
_MOST_THREADS = 8


class Word2Vec(Kind[VocabularySettings, TrainSettings, NeighbourSettings]):
    tokenize_settings = VocabularySettings
    train_settings = TrainSettings
    decode_settings = NeighbourSettings

    def suggest(self, task: Task, profile: Profile) -> dict[str, Any]:
        """A small corpus keeps rarer words and is read more often."""
        words = max(profile.rows * profile.source.mean_words, 1)
        threads = min(int(words // _WORDS_A_THREAD), usable_cores(), _MOST_THREADS)
        return {
            "tokenize.min_count": 1 if words < 20_000 else 3 if words < 1_000_000 else 5,
            "train.epochs": round(min(max((1e10 / words) ** 0.25, 5), 50)),
            # In a few pages every word is above any threshold.
            "train.subsample": 0.0 if words < 20_000 else 1e-3,
            "train.threads": max(threads, 1),
        }

    def tokenize(self, job: TokenizeJob[VocabularySettings]) -> dict[str, float]:
        from textmill.models.word2vec.encoding import encode_splits

        return encode_splits(job)

    def train(self, job: TrainJob[VocabularySettings, TrainSettings]) -> Trained:
        from textmill.models.word2vec.train import train_vectors

        return train_vectors(job)

    def load(self, folder: ModelFolder, settings: NeighbourSettings) -> Predictor:
        from textmill.models.word2vec.vectors import WordVectors
        from textmill.models.word2vec.vocabulary import Vocabulary

        vocabulary, weights = Vocabulary.read(folder.tokenizer), folder.weights()
        return WordVectors(vocabulary, weights, folder.manifest.cleaning, settings.neighbours)


WORD2VEC = Word2Vec()
