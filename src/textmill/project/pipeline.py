"""One pipeline's parameters, typed and checked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field

from textmill.data.settings import CleanSettings, DataSettings
from textmill.errors import UserError, suggestion
from textmill.evaluation.judge import Judge, judge_type
from textmill.evaluation.settings import GateSettings
from textmill.models.folder import Description
from textmill.models.kind import AnyKind
from textmill.models.kinds import find_kind
from textmill.settings import Settings, Task
from textmill.training.settings import LoopSettings

SECTIONS = ("data", "clean", "tokenize", "train", "decode", "evaluate", "gate")
SECTIONS_OF_KIND = ("tokenize", "train", "decode")


class Heading(Settings):
    task: Task = Field(description="translate, summarize or embed")
    model: str = Field(description="The kind of model; change it with `retrain --set model=KIND`")
    score_on: Literal["test", "valid"] = Field("test", description="The rows that give the scores")
    starting_run: str | None = Field(
        None, pattern=r"^[0-9a-f]{32}$", description="`retrain` fills it in, for train.start_from"
    )


def section_types(task: Task, model: str) -> dict[str, type[Settings]]:
    kind = find_kind(model, task)
    return {
        "data": DataSettings,
        "clean": CleanSettings,
        "tokenize": kind.tokenize_settings,
        "train": kind.train_settings,
        "decode": kind.decode_settings,
        "evaluate": judge_type(task).settings_type,
        "gate": GateSettings,
    }


def check_name(name: object) -> None:
    """A name becomes a folder, a DVC stage and a registered model, so it suits all three."""
    if not isinstance(name, str) or not re.fullmatch(r"[^\W\d_][\w-]{0,63}", name):
        raise UserError(
            f"{name!r} cannot name a pipeline. Start with a letter, and go on with letters, "
            "digits, - or _."
        )


@dataclass(frozen=True)
class Pipeline:
    name: str
    heading: Heading
    data: DataSettings
    clean: CleanSettings
    tokenize: Settings
    train: Settings
    decode: Settings
    evaluate: Settings
    gate: GateSettings

    @classmethod
    def parse(cls, name: str, values: object) -> Self:
        check_name(name)
        where = f"pipelines.{name}"
        if not isinstance(values, Mapping):
            raise UserError(f"{where} must hold keys and values, not {values!r}.")
        keys = [*Heading.model_fields, *SECTIONS]
        for key in values:
            if key not in keys:
                raise UserError(f"{where}.{key} is not a parameter. {suggestion(str(key), keys)}")
        heading = Heading.parse({k: v for k, v in values.items() if k not in SECTIONS}, where)
        sections: dict[str, Any] = {}
        for section, settings in section_types(heading.task, heading.model).items():
            given = values.get(section)
            sections[section] = settings.parse({} if given is None else given, f"{where}.{section}")
        return cls(name, heading, **sections)

    @property
    def task(self) -> Task:
        return self.heading.task

    @property
    def kind(self) -> AnyKind:
        return find_kind(self.heading.model, self.task)

    @property
    def judge(self) -> Judge[Any]:
        return judge_type(self.task)(self.evaluate)

    @property
    def starts_from(self) -> str | None:
        return self.train.start_from if isinstance(self.train, LoopSettings) else None

    def other_tokenizer(self, model: Description) -> str | None:
        """Why this pipeline cannot take over a model's tokenizer."""
        own = {
            "task": self.task,
            "model": self.heading.model,
            "tokenize": self.values()["tokenize"],
        }
        return _differing(
            own, {"task": model.task, "model": model.kind, "tokenize": model.tokenize}
        )

    def other_network(self, model: Description) -> str | None:
        """Why it cannot take over the model's weights."""
        keys = self.train.SHAPE if isinstance(self.train, LoopSettings) else ()
        own = {key: getattr(self.train, key) for key in keys}
        return _differing({"train": own}, {"train": model.train})

    @property
    def sections(self) -> dict[str, Settings]:
        return {section: getattr(self, section) for section in SECTIONS}

    def values(self) -> dict[str, Any]:
        """Every parameter, defaults included, nested as in `params.yaml`."""
        sections = {name: group.model_dump(mode="json") for name, group in self.sections.items()}
        return {**self.heading.model_dump(), **sections}

    def resource_files(self) -> dict[str, str]:
        """The files in `resources/` that the parameters name, by key."""
        return {
            f"{section}.{key}": value
            for section, group in self.sections.items()
            for key, value in group
            if value and group.names_a_file(key)
        }


def _differing(own: Mapping[str, Any], other: Mapping[str, Any]) -> str | None:
    theirs = flatten(other)
    keys = (key for key, value in flatten(own).items() if theirs.get(key, value) != value)
    return next((f"its {key} is {theirs[key]}" for key in keys), None)


def flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    """Nested values by keys such as `train.epochs`."""
    flat = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat.update({f"{key}.{inner}": item for inner, item in flatten(value).items()})
        else:
            flat[key] = value
    return flat
