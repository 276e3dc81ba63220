"""The kind `bart`: a pretrained BART, as it is or fine-tuned."""

from __future__ import annotations

import math
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textmill.errors import UserError
from textmill.models.bart.settings import BartDecode, BartTokenize, BartTrain, Generation
from textmill.models.folder import ModelFolder
from textmill.models.kind import Kind, Predictor, TokenizeJob, Trained, TrainJob

if TYPE_CHECKING:
    from textmill.data.profile import Profile
    from textmill.models.seq2seq.codec import Codec
    from textmill.models.transformer.architecture import Architecture
    from textmill.settings import Task


class BartKind(Kind[BartTokenize, BartTrain, BartDecode]):
    tokenize_settings = BartTokenize
    train_settings = BartTrain
    decode_settings = BartDecode

    def suggest(self, task: Task, profile: Profile) -> dict[str, Any]:
        """Short sources get smaller batches, or an epoch would be a handful of updates."""
        row_tokens = min(512, profile.source.mean_characters / 4 + 2)
        update_tokens = min(4096, 2 ** math.ceil(math.log2(16 * row_tokens)))
        return {
            "train.batch_tokens": min(2048, update_tokens),
            "train.accumulate": math.ceil(update_tokens / 2048),
            "train.epochs": 3 if profile.rows < 20_000 else 1,
        }

    def tokenize(self, job: TokenizeJob[BartTokenize]) -> dict[str, float]:
        from textmill.models.seq2seq.encoding import encode_splits

        settings = job.settings
        start, architecture = _starting_model(settings)
        for key in ("source_tokens", "target_tokens"):
            if getattr(settings, key) > architecture.positions:
                raise UserError(
                    f"tokenize.{key} cannot be {getattr(settings, key)}: {settings.pretrained} "
                    f"reads at most {architecture.positions} tokens."
                )
        shutil.copytree(start.tokenizer, job.tokenizer, dirs_exist_ok=True)
        codec = _codec(job.tokenizer, architecture, settings.source_tokens, settings.target_tokens)
        return encode_splits(job, codec, settings.fraction)

    def train(self, job: TrainJob[BartTokenize, BartTrain]) -> Trained:
        from textmill.models.seq2seq.train import train_network
        from textmill.models.transformer.network import Transformer

        settings = job.settings
        start, architecture = _starting_model(job.tokenize)
        facts = architecture.as_json()
        facts["generation"] = _tuned_generation(_generation(start), job).model_dump()

        def build() -> Transformer:
            return Transformer(architecture, start.weights(), settings.dropout, settings.precision)

        return train_network(job, build, facts, pretrained=True)

    def load(self, folder: ModelFolder, settings: BartDecode) -> Predictor:
        from textmill.models.bart.tokenizer import BEGIN
        from textmill.models.seq2seq.predictor import Generated, TextPredictor
        from textmill.models.transformer.architecture import Architecture
        from textmill.models.transformer.search import Request, Search, SearchOptions

        manifest = folder.manifest
        architecture = Architecture.read(manifest.architecture)
        own = _generation(folder)
        chosen = settings.over(own)
        # A translation needs as much room as its source; a summary is better for seeing more.
        translates = manifest.task == "translate"
        window = manifest.tokenize["source_tokens"] if translates else architecture.positions
        codec = _codec(folder.tokenizer, architecture, window, architecture.positions)
        prefix = (BEGIN,) if chosen.force_begin else ()
        options = SearchOptions(chosen.beam, chosen.length_penalty, chosen.no_repeat_ngram, prefix)
        search = Search(folder, settings.precision, options)
        # transformers counts the start marker in both limits, and the end marker in the upper one.
        longest = chosen.max_length - len(prefix) - 2
        shortest = min(max(1, chosen.min_length - len(prefix) - 1), longest)

        def request(source: list[int]) -> Request:
            if translates:
                return Request(source, shortest, longest)
            # Made to write nearly as much as it has read, a summarizer invents.
            return Request(source, min(shortest, len(source) // 2), min(longest, len(source)))

        def generate(sources: list[list[int]]) -> list[Generated]:
            return search(list(map(request, sources)))

        # A checkpoint's limit is meant for one window. The user's or the data's is for the whole.
        limits_whole = settings.max_length is not None or bool(manifest.train)
        return TextPredictor(
            manifest,
            codec,
            generate,
            pretrained=True,
            min_tokens=max(shortest, min(own.min_length, longest)),
            max_tokens=longest if limits_whole else None,
        )


def _starting_model(settings: BartTokenize) -> tuple[ModelFolder, Architecture]:
    from textmill.models.bart.pretrained import pretrained_folder
    from textmill.models.transformer.architecture import Architecture

    folder = ModelFolder(pretrained_folder(settings.pretrained))
    return folder, Architecture.read(folder.manifest.architecture)


def _generation(folder: ModelFolder) -> Generation:
    return Generation.parse(folder.manifest.architecture["generation"])


def _tuned_generation(start: Generation, job: TrainJob[BartTokenize, BartTrain]) -> Generation:
    """The checkpoint's search, with the lengths of the targets that it is taught."""
    from textmill.models.seq2seq.encoding import read_pairs

    changes = {"min_length": 0, "max_length": job.tokenize.target_tokens, "force_begin": True}
    if job.task == "translate":
        changes["no_repeat_ngram"] = 0  # a translation repeats whatever its source does
    else:
        lengths = sorted(read_pairs(job.ids, "train").target.lengths.tolist())
        changes["min_length"] = lengths[len(lengths) // 10] - 1
        changes["max_length"] = lengths[len(lengths) * 99 // 100]
    return start.model_copy(update=changes)


def _codec(folder: Path, architecture: Architecture, source: int, target: int) -> Codec:
    from textmill.models.bart.tokenizer import BEGIN, END, UNKNOWN, BartTokenizer
    from textmill.models.seq2seq.codec import Codec, Side

    tokenizer = BartTokenizer(folder)
    return Codec(
        Side(tokenizer, source, (BEGIN,), (END,), UNKNOWN),
        Side(tokenizer, target, (architecture.start_id, BEGIN), (END,), UNKNOWN),
    )


BART = BartKind()
