"""The parameters of the extractive kinds."""

from pydantic import Field, field_validator

from textmill.errors import UserError
from textmill.settings import ResourceFile, Settings
from textmill.text.stopwords import check_language


class ReadingSettings(Settings):
    language: str | None = Field(
        None, description="A code such as en; null tells it from each text"
    )
    stop_words: ResourceFile | None = Field(
        None, description="A file of stop words, in place of the language's own"
    )

    @field_validator("language")
    @classmethod
    def _known(cls, language: str | None) -> str | None:
        try:
            return language if language is None else check_language(language)
        except UserError as error:
            raise ValueError(str(error)) from None


class NoTraining(Settings):
    pass


class RankerSettings(Settings):
    penalty: float | None = Field(
        None, gt=0, description="On large weights; null chooses it on validation rows"
    )
    max_words: int = Field(
        3_000_000, ge=1000, description="Learn from a sample of the documents with this many words"
    )


class LengthSettings(Settings):
    sentences: int | None = Field(
        None, ge=1, description="At most this many; with both null, validation rows choose"
    )
    words: int | None = Field(None, ge=1, description="At most this many, in whole sentences")
