"""word2vec's two file formats, which gensim and most other tools read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from textmill.errors import UserError
from textmill.files import written_aside

_IS_BINARY = {".txt": False, ".vec": False, ".bin": True}


def export_vectors(
    words: Sequence[str], array: NDArray[np.float32], file: Path, overwrite: bool
) -> None:
    binary = _IS_BINARY.get(file.suffix.lower())
    if binary is None:
        raise UserError(f"End the name {file} in .txt or .vec for text, or in .bin for binary.")
    numbers = " ".join(["%.9g"] * array.shape[1])  # nine digits give back the same float32
    try:
        if not overwrite and (file.exists() or file.is_symlink()):
            raise UserError(
                f"{file} exists. Choose another name, or replace it with --force "
                "(in Python, overwrite=True)."
            )
        with written_aside(file) as draft, draft.open("wb") as stream:
            stream.write(b"%d %d\n" % array.shape)
            for word, row in zip(words, array.astype("<f4", copy=False), strict=True):
                values = row.tobytes() if binary else (numbers % tuple(row.tolist())).encode()
                stream.write(b"%s %s\n" % (word.encode(), values))
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}. Choose another place.") from None
