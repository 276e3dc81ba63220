"""Subwords by SentencePiece's byte-pair encoding."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import sentencepiece

from textmill.text.casing import folded
from textmill.text.clean import one_line
from textmill.text.tokenizer import END, PAD, RESERVED, START, UNKNOWN

_FIXED = RESERVED + 256  # a piece for each byte spells any character that has none of its own
_CHUNK = 1000  # characters; SentencePiece skips long lines, and aborts on a very long word


def train_subwords(texts: Iterable[str], size: int, file: Path) -> None:
    """Learn at most `size` pieces. All the texts are held in memory, so give a sample."""
    lines = [
        line[start : start + _CHUNK]
        for line in map(one_line, texts)
        for start in range(0, len(line), _CHUNK)
    ]
    # Where a script has more characters than there is room for, the rarest are left to the bytes.
    characters = Counter("".join(lines)).most_common()
    if rare := {ord(character): " " for character, _ in characters[(size - _FIXED) * 3 // 4 :]}:
        lines = [line.translate(rare) for line in lines]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        byte_fallback=True,
        normalization_rule_name="identity",
        pad_id=PAD,
        unk_id=UNKNOWN,
        bos_id=START,
        eos_id=END,
        unk_surface="",
        num_threads=1,  # the count is written into the model
        minloglevel=2,
    )
    file.write_bytes(model.getvalue())


class Subwords:
    """Any text comes back but for U+FFFD, and U+2581, which is SentencePiece's own space."""

    def __init__(self, file: Path, fold_case: bool = False) -> None:
        self._fold_case = fold_case
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=file.read_bytes())

    @property
    def size(self) -> int:
        return int(self._processor.get_piece_size())

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        lines = map(one_line, map(folded, texts) if self._fold_case else texts)
        return list(self._processor.encode(list(lines)))

    def decode(self, rows: Sequence[Sequence[int]]) -> list[str]:
        # A network can write bytes that spell no character.
        texts = (self._processor.decode(list(row)) for row in rows)
        return [one_line(text.replace("\N{REPLACEMENT CHARACTER}", "")) for text in texts]
