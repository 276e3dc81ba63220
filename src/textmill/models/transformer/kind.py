"""The kind `transformer`: a small network trained from nothing, on subwords."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textmill.files import read_json, write_json
from textmill.models.kind import Kind, Predictor, TokenizeJob, Trained, TrainJob
from textmill.models.transformer import budget
from textmill.models.transformer.settings import (
    TransformerDecode,
    TransformerTokenize,
    TransformerTrain,
)
from textmill.models.transformer.sizing import suggested_settings
from textmill.text.casing import Casing, folded
from textmill.text.tokenizer import END, PAD, START, UNKNOWN

if TYPE_CHECKING:
    from textmill.data.profile import Profile
    from textmill.models.folder import ModelFolder
    from textmill.models.seq2seq.codec import Codec
    from textmill.settings import Task

_SUBWORDS = "subwords.model"
_CASING = "casing.json"


class TransformerKind(Kind[TransformerTokenize, TransformerTrain, TransformerDecode]):
    tokenize_settings = TransformerTokenize
    train_settings = TransformerTrain
    decode_settings = TransformerDecode

    def suggest(self, task: Task, profile: Profile) -> dict[str, Any]:
        return suggested_settings(task, profile)

    def suggest_within(
        self, task: Task, profile: Profile, seconds: float, given: Mapping[str, Any]
    ) -> dict[str, Any]:
        return budget.settings_within(task, profile, seconds, given)

    def training_seconds(self, profile: Profile, values: Mapping[str, Any]) -> float:
        return budget.Plan.of(profile, values).seconds

    def tokenize(self, job: TokenizeJob[TransformerTokenize]) -> dict[str, float]:
        from textmill.models.seq2seq.encoding import encode_splits

        if not job.inherited:
            _fit_tokenizer(job)
        return encode_splits(job, _codec(job.tokenizer, job.settings))

    def train(self, job: TrainJob[TransformerTokenize, TransformerTrain]) -> Trained:
        from textmill.models.seq2seq.encoding import read_pairs
        from textmill.models.seq2seq.train import train_network
        from textmill.models.transformer.architecture import Architecture
        from textmill.models.transformer.first_weights import first_weights
        from textmill.models.transformer.network import Transformer

        settings, codec = job.settings, _codec(job.tokenizer, job.tokenize)
        architecture = Architecture(
            vocabulary=codec.target.tokenizer.size,
            width=settings.width,
            heads=settings.heads,
            feed_forward=settings.feed_forward,
            encoder_layers=settings.encoder_layers,
            decoder_layers=settings.decoder_layers,
            positions=max(codec.source.limit, codec.target.limit),
            embedding_scale=settings.width**0.5,
            start_id=START,
            end_id=END,
            unknown_id=UNKNOWN,
        )

        weights = (
            architecture.initial_weights(settings.seed)  # `train_network` puts the start's in
            if job.start
            else first_weights(architecture, read_pairs(job.ids, "train"), settings.seed)
        )

        def build() -> Transformer:
            return Transformer(
                architecture, weights, settings.dropout, settings.precision, settings.token_dropout
            )

        return train_network(job, build, architecture.as_json())

    def load(self, folder: ModelFolder, settings: TransformerDecode) -> Predictor:
        from textmill.models.seq2seq.consensus import most_agreed
        from textmill.models.seq2seq.predictor import Generated, TextPredictor
        from textmill.models.transformer.search import Request, Search, SearchOptions

        tokenizer, tokenize = folder.tokenizer, TransformerTokenize.parse(folder.manifest.tokenize)
        codec = _codec(tokenizer, tokenize)

        def choose(outputs: list[list[int]], scores: list[float]) -> int:
            return most_agreed(codec.target.tokenizer.decode(outputs), scores)

        options = SearchOptions(
            settings.beam,
            settings.length_penalty,
            settings.no_repeat_ngram,
            never=(PAD, UNKNOWN, START),
            choose=choose if settings.consensus else None,
        )
        search = Search(folder, settings.precision, options)
        longest = settings.max_tokens or codec.target.room

        def generate(sources: list[list[int]]) -> list[Generated]:
            return search([Request(source, 1, longest) for source in sources])

        casing = Casing(**read_json(tokenizer / _CASING)) if tokenize.fold_case else None
        return TextPredictor(folder.manifest, codec, generate, casing=casing)


def _fit_tokenizer(job: TokenizeJob[TransformerTokenize]) -> None:
    from textmill.models.seq2seq.encoding import sample_texts, training_texts
    from textmill.text.subwords import train_subwords

    texts = sample_texts(job.splits)
    if job.settings.fold_case:
        casing = Casing.learn(texts, next(training_texts(job.splits, "target")))
        write_json(job.tokenizer / _CASING, asdict(casing))
        texts = list(map(folded, texts))
    train_subwords(texts, job.settings.vocabulary, job.tokenizer / _SUBWORDS)


def _codec(tokenizer: Path, settings: TransformerTokenize) -> Codec:
    from textmill.models.seq2seq.codec import Codec, Side
    from textmill.text.subwords import Subwords

    subwords = Subwords(tokenizer / _SUBWORDS, settings.fold_case)
    return Codec(
        Side(subwords, settings.source_tokens), Side(subwords, settings.target_tokens, (START,))
    )


TRANSFORMER = TransformerKind()
