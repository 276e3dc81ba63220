"""The routes."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from textmill.errors import UserError
from textmill.serving import protocol
from textmill.serving.batcher import Batcher, Overloaded
from textmill.serving.protocol import Answer, Health, Question, Refusal, Version
from textmill.serving.served import Served
from textmill.version import __version__

_REFUSALS = {
    413: f"The body is over {protocol.MOST_BYTES:,} bytes. Send fewer texts at a time.",
    415: "Send JSON, with the header Content-Type: application/json.",
    422: f'Send {{"texts": ["..."]}}, with at most {protocol.MOST_TEXTS} texts of at most '
    f"{protocol.MOST_CHARACTERS:,} characters each.",
    429: "Too many texts are waiting for the model. Try again shortly.",
}
_QUESTION: dict[str, Any] = {
    "required": True,
    "content": {"application/json": {"schema": Question.model_json_schema()}},
}


def create_app(served: Served, hosts: Sequence[str] | None) -> FastAPI:
    """`hosts` are the names by which requests may call the server; None allows any."""
    app = FastAPIOffline(title="textmill", version=__version__, redoc_url=None)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    batcher = Batcher(served)

    @app.post(
        "/predict",
        openapi_extra={"requestBody": _QUESTION},
        responses={
            code: {"model": Refusal, "description": says} for code, says in _REFUSALS.items()
        },
    )
    async def predict(request: Request) -> Answer:
        """A translation, a summary or the nearest words, for each text."""
        question = await _read_question(request)
        try:
            return await batcher.predict(question.texts)
        except Overloaded:
            raise HTTPException(429, _REFUSALS[429], {"Retry-After": "1"}) from None
        except UserError as error:
            raise HTTPException(422, str(error)) from None
        except Exception:
            raise HTTPException(500, "The model failed on this request: see its log.") from None

    @app.get("/health")
    async def health() -> Health:
        """Always 200 while requests are being answered."""
        problem = served.problem
        return Health(status="stale" if problem else "ok", problem=problem)

    @app.get("/version")
    async def version() -> Version:
        """The model in use."""
        return served.current.version

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("docs")

    return app


async def _read_question(request: Request) -> Question:
    """FastAPI would read a body of any size, and send the whole of a bad one back."""
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if media_type.strip().lower() != "application/json":
        raise HTTPException(415, _REFUSALS[415])
    if int(request.headers.get("content-length", 0)) > protocol.MOST_BYTES:
        raise HTTPException(413, _REFUSALS[413])
    body = bytearray()
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > protocol.MOST_BYTES:
                raise HTTPException(413, _REFUSALS[413])
        return Question.model_validate_json(body)
    except ClientDisconnect:
        raise HTTPException(400, "The body ended early.") from None
    except ValidationError as error:
        fault = error.errors(include_input=False, include_url=False)[0]
        place = ".".join(map(str, fault["loc"]))[:100] or "The body"
        raise HTTPException(422, f"{place}: {fault['msg']}. {_REFUSALS[422]}") from None
