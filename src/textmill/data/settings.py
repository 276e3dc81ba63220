"""The parameters of the stages `validate` and `clean`."""

from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from textmill.settings import Settings
from textmill.text.clean import CleaningRules
from textmill.text.lines import LINE_LIMIT

Column = Annotated[int, Field(ge=1, strict=True)] | Annotated[str, Field(min_length=1)]


class DataSettings(Settings):
    folder: str = Field("main", description="Under data/; each file in it is data")
    source: Column | None = Field(None, description="A column's name, or its number from 1")
    target: Column | None = Field(None, description="Likewise; word vectors need none")
    parallel: bool = Field(
        False, description="Pairs of text files; source and target are where their names differ"
    )
    header: bool | None = Field(
        None, description="Whether numbered columns have a header; null decides for each file"
    )
    quotes: bool | None = Field(
        None, description="Whether quotes wrap tab-separated cells; null decides for each file"
    )
    encoding: str = Field("utf-8", description="Of text files, such as cp1252 or utf-16")
    max_characters: int = Field(
        1_000_000, ge=1, le=LINE_LIMIT, description="A row with a longer text is rejected"
    )
    max_length_ratio: float = Field(
        8.0, gt=1, description="A translation pair with lengths further apart is rejected"
    )
    max_rejected_share: float = Field(
        0.05, ge=0, le=1, description="More rejected rows than this stop the run"
    )
    max_unpack_ratio: int = Field(
        200, ge=1, description="An archive may unpack to this many times its size"
    )

    @field_validator("folder")
    @classmethod
    def _is_a_bare_name(cls, name: str) -> str:
        if name in ("", ".", "..") or set(name) & set("/\\$"):
            raise ValueError("give the name of a folder directly under data/, without / or $")
        return name

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError("name an encoding, such as utf-8, utf-16 or cp1252") from None
        return name

    @model_validator(mode="after")
    def _parallel_files_are_named(self) -> Self:
        if self.parallel and (self.source is None or self.target in (None, self.source)):
            raise ValueError("parallel files need a source and a target, such as de and en")
        return self


class CleanSettings(CleaningRules):
    drop_duplicates: bool = Field(True, description="Keep only the first of identical rows")
    valid_share: float = Field(
        0.1, ge=0, lt=1, description="Held out to steer training, unless valid/ is given"
    )
    test_share: float = Field(
        0.1, ge=0, lt=1, description="Held out for the scores, unless test/ is given"
    )

    @model_validator(mode="after")
    def _some_rows_are_left(self) -> Self:
        if self.valid_share + self.test_share >= 1:
            raise ValueError("valid_share and test_share must add up to less than 1")
        return self

    @property
    def rules(self) -> CleaningRules:
        return CleaningRules(**self.model_dump(include=set(CleaningRules.model_fields)))
