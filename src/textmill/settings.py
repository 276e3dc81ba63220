"""The base of every group of parameters, and the messages for wrong ones."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from textmill.errors import UserError, suggestion

Task = Literal["translate", "summarize", "embed"]


def _bare_name(name: str) -> str:
    if PurePath(name).name != name or name in ("", ".."):
        raise ValueError("give the name of a file in the project's resources folder")
    return name


# A file that a parameter names. `--set` copies it into the project, where DVC sees it change.
ResourceFile = Annotated[str, AfterValidator(_bare_name)]


class Settings(BaseModel):
    """A flat group of parameters. Each field's description is its comment in `params.yaml`."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: object, info: ValidationInfo) -> object:
        annotation = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and bool not in (annotation, *get_args(annotation)):
            raise ValueError("it is not a switch")
        return value

    @classmethod
    def parse(cls, values: object, where: str = "") -> Self:
        """Check a user's values. `where` is the key that holds them, such as `train`."""
        if not isinstance(values, Mapping):
            raise UserError(f"{where} must hold keys and values, not {values!r}.")
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            by_key = {problem["loc"][:1]: problem for problem in reversed(error.errors())}
            lines = [cls._explain(problem, where) for problem in reversed(by_key.values())]
            raise UserError("\n".join(lines)) from None

    @classmethod
    def names_a_file(cls, key: str) -> bool:
        field = cls.model_fields.get(key)
        return field is not None and (
            ResourceFile in get_args(field.annotation)
            or AfterValidator(_bare_name) in field.metadata
        )

    @classmethod
    def _explain(cls, problem: Mapping[str, Any], where: str) -> str:
        reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if not problem["loc"]:
            return f"{where}: {reason}." if where else f"{reason}."
        name = str(problem["loc"][0])
        key = f"{where}.{name}" if where else name
        if name not in cls.model_fields:
            return f"{key} is not a parameter. {suggestion(name, cls.model_fields)}"
        if problem["type"] == "missing":
            return f"{key} is missing."
        annotation = cls.model_fields[name].annotation
        if get_origin(annotation) is Literal:
            hint = suggestion(str(problem["input"]), map(str, get_args(annotation)))
            return f"{key} cannot be {problem['input']!r}. {hint}"
        return f"{key} cannot be {problem['input']!r}: {reason[0].lower()}{reason[1:]}."
