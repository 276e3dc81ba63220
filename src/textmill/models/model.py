"""A model ready for use: raw text in, text out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from textmill.errors import UserError
from textmill.models.folder import ModelFolder
from textmill.models.kind import Predictor
from textmill.models.kinds import find_kind
from textmill.settings import Settings, Task
from textmill.text.clean import clean_text, has_word

if TYPE_CHECKING:
    from textmill.models.word2vec.vectors import WordVectors


@dataclass(frozen=True)
class Model:
    folder: ModelFolder
    decoding: Settings
    predictor: Predictor

    def predict(self, texts: Iterable[str]) -> list[str]:
        """An output for each text, in order. A text with no word comes back as it is."""
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts: write predict([text]).")
        texts = list(texts)
        cleaned = [clean_text(text, self.folder.manifest.cleaning) for text in texts]
        outputs = self.predict_clean(cleaned)
        rows = zip(texts, cleaned, outputs, strict=True)
        return [output if has_word(clean) else text for text, clean, output in rows]

    def summarize(self, text: str, sentences: int | None = None, words: int | None = None) -> str:
        """A summary, a sentence a line. Only an extractive model takes a length here."""
        from textmill.text.sentences import split_sentences

        self._require_task("summarize")
        length = {"sentences": sentences, "words": words}
        has_length = sentences is not None or words is not None
        if "sentences" in (settings := type(self.decoding).model_fields):
            model = open_model(self.folder.path, length) if has_length else self
            return model.predict([text])[0]
        if has_length:
            raise UserError(
                f"A {self.folder.manifest.kind} model sets no length in sentences or words. "
                f"Its settings are: {', '.join(settings)}."
            )
        return "\n".join(split_sentences(self.predict([text])[0]))

    @property
    def vectors(self) -> WordVectors:
        self._require_task("embed")
        return cast("WordVectors", self.predictor)

    def _require_task(self, task: Task) -> None:
        if (own := self.folder.manifest.task) != task:
            raise UserError(f"This needs a model for the task {task}, and this one's is {own}.")

    def predict_clean(self, texts: list[str]) -> list[str]:
        """For texts that are clean already, such as the rows of a split."""
        distinct = [text for text in dict.fromkeys(texts) if has_word(text)]
        answers = self.predictor.predict(distinct) if distinct else []
        outputs = dict(zip(distinct, answers, strict=True))
        return [outputs.get(text, text) for text in texts]


def open_model(path: Path, decode: Mapping[str, Any] | None = None) -> Model:
    folder = ModelFolder(path)
    kind = find_kind(folder.manifest.kind, folder.manifest.task)
    settings = kind.decode_settings.parse({**folder.decoding(), **(decode or {})}, "decode")
    return Model(folder, settings, kind.load(folder, settings))
