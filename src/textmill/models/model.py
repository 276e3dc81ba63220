"""A model ready for use: raw text in, text out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textmill.models.folder import ModelFolder
from textmill.models.kind import Predictor
from textmill.models.kinds import find_kind
from textmill.settings import Settings
from textmill.text.clean import clean_text, has_word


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

    def predict_clean(self, texts: list[str]) -> list[str]:
        """For rows that `clean` has been over: a second pass would unescape entities twice."""
        distinct = [text for text in dict.fromkeys(texts) if has_word(text)]
        answers = self.predictor.predict(distinct) if distinct else []
        outputs = dict(zip(distinct, answers, strict=True))
        return [outputs.get(text, text) for text in texts]


def open_model(path: Path, decode: Mapping[str, Any] | None = None) -> Model:
    folder = ModelFolder(path)
    kind = find_kind(folder.manifest.kind, folder.manifest.task)
    settings = kind.decode_settings.parse({**folder.decoding(), **(decode or {})}, "decode")
    return Model(folder, settings, kind.load(folder, settings))
