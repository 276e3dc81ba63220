"""Texts to texts, around a network's search from ids to ids."""

import logging
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from textmill.models.folder import Description
from textmill.models.seq2seq.codec import Codec
from textmill.models.seq2seq.pieces import Piece, fitting_pieces
from textmill.text.casing import Casing
from textmill.text.clean import has_word, one_line
from textmill.text.joining import joined
from textmill.text.sentences import split_sentences

log = logging.getLogger(__name__)


class Generated(NamedTuple):
    ids: list[int]  # without markers
    finished: bool  # false if a length limit stopped it


# Takes every source at once, each with its markers and within the window.
Generate = Callable[[list[list[int]]], list[Generated]]


class TextPredictor:
    """A `pretrained` summarizer reads a long text whole. Any other has only learned beginnings.

    A piece of no more than `min_tokens` is its own summary. The summaries of a text's pieces are
    summarized again while together they pass `max_tokens`.
    """

    def __init__(
        self,
        description: Description,
        codec: Codec,
        generate: Generate,
        pretrained: bool = False,
        min_tokens: int = 0,
        max_tokens: int | None = None,
        casing: Casing | None = None,
    ) -> None:
        self._casing = casing
        self._codec, self._generate, self._pretrained = codec, generate, pretrained
        self._min_tokens, self._max_tokens = min_tokens, max_tokens
        self._translates = description.task == "translate"
        self._language = description.architecture.get("source_language")
        self._single_sentences = description.architecture.get("single_sentences", False)

    def predict(self, texts: list[str]) -> list[str]:
        return self._translate(texts) if self._translates else self._summarize(texts)

    def _translate(self, texts: list[str]) -> list[str]:
        if self._single_sentences:
            sentences = [split_sentences(text, self._language) for text in texts]
        else:
            sentences = [[text] for text in texts]
        by_sentence = iter(self._pieces([sentence for group in sentences for sentence in group]))
        pieces = [
            [piece for part in islice(by_sentence, len(group)) for piece in part]
            for group in sentences
        ]
        return [joined(outputs) for outputs in self._outputs(pieces)]

    def _summarize(self, texts: list[str]) -> list[str]:
        outputs = self._outputs(self._pieces(texts) if self._pretrained else self._heads(texts))
        summaries = [joined(parts) for parts in outputs]
        again = [
            number
            for number, summary in enumerate(summaries)
            if outputs[number][1:] and self._is_too_long(summary)
        ]
        if again:
            shorter = self._summarize([self._shrunk(summaries[n], texts[n]) for n in again])
            for number, summary in zip(again, shorter, strict=True):
                summaries[number] = summary
        return summaries

    def _is_too_long(self, summary: str) -> bool:
        limit, tokenizer = self._max_tokens, self._codec.target.tokenizer
        return limit is not None and len(tokenizer.encode([summary])[0]) > limit

    def _shrunk(self, summary: str, text: str) -> str:
        """Rounds of summarizing must end, even for a model that shortens nothing."""
        if len(summary) < 0.9 * len(text):
            return summary
        log.warning("Summarizing again shortened nothing, so only a text's start is summarized.")
        return self._pieces([summary])[0][0][0]

    def _pieces(self, texts: list[str]) -> list[list[Piece]]:
        side = self._codec.source
        return [
            [(text, ids)]
            if len(ids) <= side.room
            else fitting_pieces(split_sentences(text, self._language), side)
            for text, ids in zip(texts, side.tokenizer.encode(texts), strict=True)
        ]

    def _heads(self, texts: list[str]) -> list[list[Piece]]:
        side = self._codec.source
        encoded = side.tokenizer.encode(texts)
        if cut := sum(len(ids) > side.room for ids in encoded):
            message = "%d of %d texts are longer than the %d tokens that this model reads."
            log.warning(message, cut, len(texts), side.limit)
        return [[piece] for piece in zip(texts, encoded, strict=True)]

    def _outputs(self, groups: list[list[Piece]]) -> list[list[str]]:
        sources = {
            text: self._codec.source.framed(ids)
            for group in groups
            for text, ids in group
            if has_word(text) and (self._translates or len(ids) > self._min_tokens)
        }
        results = self._generate(list(sources.values())) if sources else []
        if stopped := sum(not result.finished for result in results):
            log.warning("%d of %d outputs were stopped by the length limit.", stopped, len(results))
        decoded = self._codec.target.tokenizer.decode([result.ids for result in results])
        outputs = {
            text: self._tidied(one_line(output), result.finished, text)
            for text, output, result in zip(sources, decoded, results, strict=True)
        }
        return [[outputs.get(text, one_line(text)) for text, _ in group] for group in groups]

    def _tidied(self, output: str, finished: bool, source: str) -> str:
        if self._casing:
            output = self._casing.restore(output, source)
        if self._translates:
            return output
        if not finished:
            output = _whole_sentences(output)
        return min(output, one_line(source), key=len)


def _whole_sentences(text: str) -> str:
    # A name after it shows whether a final full stop ends a sentence or only an abbreviation.
    longer = f"{text} Smith"
    *whole, last = split_sentences(longer)
    return longer.removesuffix(last).rstrip() if whole else text
