"""BART's own byte-level tokenizer."""

from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

BEGIN, PAD, END, UNKNOWN = range(4)
FILE = "tokenizer.json"


class BartTokenizer:
    def __init__(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(folder / FILE)
        tokenizer.padding = tokenizer.truncation = None  # a fine-tuned checkpoint may store both
        self._compiled = tokenizer.compile()

    @property
    def size(self) -> int:
        return int(self._compiled.get_vocab_size())

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        # With `encode_special_tokens`, a "</s>" in the text is spelled out and ends nothing.
        rows = self._compiled.encode_batch(
            list(texts), add_special_tokens=False, encode_special_tokens=True
        )
        return [row.ids for row in rows]

    def decode(self, rows: Sequence[Sequence[int]]) -> list[str]:
        return [self._compiled.decode(row).strip() for row in rows]
