"""Requests that arrive while the model is at work go to it together, next."""

import asyncio
import logging
from collections import deque
from dataclasses import dataclass

from textmill.errors import UserError
from textmill.serving.protocol import (
    MOST_CHARACTERS,
    MOST_TEXTS,
    MOST_WAITING_CHARACTERS,
    MOST_WAITING_TEXTS,
    Answer,
)
from textmill.serving.served import Loaded, Served

log = logging.getLogger(__name__)


class Overloaded(Exception):
    """Too much is waiting for the model already."""


@dataclass(frozen=True)
class _Request:
    texts: list[str]
    characters: int
    answer: asyncio.Future[Answer]


class Batcher:
    """No timer holds a batch open, so a request to an idle server is answered at once."""

    def __init__(self, served: Served) -> None:
        self._served = served
        self._waiting: deque[_Request] = deque()
        self._texts = self._characters = 0  # in requests that have no answer yet
        self._worker: asyncio.Task[None] | None = None

    async def predict(self, texts: list[str]) -> Answer:
        characters = sum(map(len, texts))
        if (
            self._texts + len(texts) > MOST_WAITING_TEXTS
            or self._characters + characters > MOST_WAITING_CHARACTERS
        ):
            raise Overloaded
        request = _Request(texts, characters, asyncio.get_running_loop().create_future())
        self._waiting.append(request)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        self._texts += len(texts)
        self._characters += characters
        try:
            return await request.answer
        finally:
            self._texts -= len(texts)
            self._characters -= characters

    async def _work(self) -> None:
        while self._waiting:
            batch = self._next_batch()
            results = await asyncio.to_thread(_answer, self._served.current, batch)
            for request, result in zip(batch, results, strict=True):
                if request.answer.cancelled():
                    continue
                if isinstance(result, Exception):
                    request.answer.set_exception(result)
                else:
                    request.answer.set_result(result)

    def _next_batch(self) -> list[_Request]:
        batch: list[_Request] = []
        texts = characters = 0
        while self._waiting:
            texts += len(self._waiting[0].texts)
            characters += self._waiting[0].characters
            if batch and (texts > MOST_TEXTS or characters > MOST_CHARACTERS):
                break
            batch.append(self._waiting.popleft())
        return batch


def _answer(loaded: Loaded, batch: list[_Request]) -> list[Answer | Exception]:
    """A batch that fails is halved until the fault lies with one request, which fails alone."""
    try:
        outputs = loaded.model.predict([text for request in batch for text in request.texts])
    except Exception as error:
        if (half := len(batch) // 2) > 0:
            return _answer(loaded, batch[:half]) + _answer(loaded, batch[half:])
        if not isinstance(error, UserError):
            log.exception("The model failed on a request.")
        return [error]
    each, version = iter(outputs), loaded.version
    return [
        Answer(
            outputs=[next(each) for _ in request.texts],
            digest=version.digest,
            version=version.version,
        )
        for request in batch
    ]
