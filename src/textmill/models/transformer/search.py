"""Beam search by CTranslate2, on a form of the model that is derived once and cached."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import ctranslate2

from textmill.environment import cache_folder
from textmill.files import written_aside
from textmill.machine import usable_cores
from textmill.models.folder import ModelFolder
from textmill.models.seq2seq.predictor import Generated
from textmill.models.transformer.architecture import Architecture

_EXPORT_VERSION = 1  # raise it when `export` changes what it writes
_BATCH_TOKENS = 2048
_WIDE = 512


class Request(NamedTuple):
    """The lengths count the output's tokens, without its prefix or its end marker."""

    source: list[int]
    shortest: int
    longest: int


@dataclass(frozen=True)
class SearchOptions:
    beam: int
    length_penalty: float
    no_repeat_ngram: int
    prefix: tuple[int, ...] = ()  # forced after the decoder's start marker
    never: tuple[int, ...] = ()
    # Given a beam's outputs and scores, the place of the one to keep. Otherwise the likeliest.
    choose: Callable[[list[list[int]], list[float]], int] | None = None


class Search:
    def __init__(self, folder: ModelFolder, precision: str, options: SearchOptions) -> None:
        self._architecture = Architecture.read(folder.manifest.architecture)
        self._options = options
        self._translator_with = cache(partial(open_translator, folder, precision))
        self._translator_with(self._threads(batches=1))  # a damaged model fails here, not later

    def __call__(self, requests: Sequence[Request]) -> list[Generated]:
        # Only sources of one length share a batch. Padding changes the last bits of attention's
        # sums, and rounding to int8 would turn that into outputs that depend on their neighbours.
        room = self._architecture.positions - len(self._options.prefix) - 1
        groups = defaultdict(list)
        for index, (source, shortest, longest) in enumerate(requests):
            groups[len(source), min(shortest, room), min(longest, room)].append(index)
        translator = self._translator_with(self._threads(len(groups)))
        pending: dict[int, tuple[Any, int]] = {}
        for (_, shortest, longest), indices in sorted(groups.items(), reverse=True):
            results = self._start(
                translator, [requests[i].source for i in indices], shortest, longest
            )
            pending |= {i: (result, longest) for i, result in zip(indices, results, strict=True)}
        return [self._finish(*pending[index]) for index in range(len(requests))]

    def _threads(self, batches: int) -> int:
        """A batch for each core is fastest. Too few for that share the cores, if they are wide."""
        cores = usable_cores()
        return cores if batches < cores and self._architecture.width >= _WIDE else 1

    def _finish(self, pending: Any, longest: int) -> Generated:
        skipped, choose = len(self._options.prefix), self._options.choose
        result = pending.result()
        outputs = [list(map(int, tokens[skipped:])) for tokens in result.hypotheses]
        ids = outputs[choose(outputs, result.scores) if choose else 0]
        return Generated(ids, finished=len(ids) < longest)

    def _start(
        self,
        translator: ctranslate2.Translator,
        sources: list[list[int]],
        shortest: int,
        longest: int,
    ) -> list[Any]:
        options = self._options
        prefix = _as_tokens(options.prefix)
        pending: list[Any] = translator.translate_batch(
            list(map(_as_tokens, sources)),
            [prefix] * len(sources) if prefix else None,
            asynchronous=True,
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            beam_size=options.beam,
            num_hypotheses=options.beam if options.choose else 1,
            return_scores=bool(options.choose),
            length_penalty=options.length_penalty,
            no_repeat_ngram_size=options.no_repeat_ngram,
            suppress_sequences=[[token] for token in _as_tokens(options.never)],
            max_input_length=0,
            min_decoding_length=len(prefix) + shortest,
            max_decoding_length=len(prefix) + longest,
        )
        return pending


def open_translator(
    folder: ModelFolder, precision: str, threads: int = 1
) -> ctranslate2.Translator:
    architecture = Architecture.read(folder.manifest.architecture)
    path = cache_folder() / "ctranslate2" / f"{folder.digest}-{precision}-{_EXPORT_VERSION}"
    workers = usable_cores() // threads

    def load() -> ctranslate2.Translator:
        return ctranslate2.Translator(
            str(path), "auto", compute_type=precision, inter_threads=workers, intra_threads=threads
        )

    try:
        return load()
    except (RuntimeError, ValueError):  # not made yet, or partly deleted
        from textmill.models.transformer.export import export

        shutil.rmtree(path, ignore_errors=True)
        with written_aside(path) as draft:
            export(architecture, folder.weights(), precision, draft)
        return load()


def _as_tokens(ids: Sequence[int]) -> list[str]:
    return list(map(str, ids))
