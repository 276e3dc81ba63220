"""What goes over the wire, and its limits."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

MOST_BYTES = 2 * 2**20  # of a request's body
MOST_TEXTS = 256  # in a request
MOST_CHARACTERS = 100_000  # in a text
MOST_WAITING_TEXTS = 16 * MOST_TEXTS  # in all requests that have no answer yet
MOST_WAITING_CHARACTERS = 8 * MOST_BYTES


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"texts": ["Hi."]}]})

    texts: list[Annotated[str, Field(max_length=MOST_CHARACTERS)]] = Field(
        max_length=MOST_TEXTS, fail_fast=True
    )


class Answer(BaseModel):
    outputs: list[str] = Field(description="One for each text, in order")
    digest: str = Field(description="Of the model that wrote them, as in /version")
    version: int | None = Field(description="That model's number in the registry")


class Version(BaseModel):
    task: str
    kind: str
    digest: str = Field(description="Changes with the weights, the tokenizer or the decoding")
    decoding: dict[str, object]
    version: int | None = Field(description="In the registry; null unless a champion is served")
    run: str | None = Field(description="The champion's MLflow run")
    textmill: str


class Health(BaseModel):
    status: Literal["ok", "stale"] = Field(description="Requests are answered in either case")
    problem: str | None = Field(description="Why the model in use may not be the champion")


class Refusal(BaseModel):
    detail: str
