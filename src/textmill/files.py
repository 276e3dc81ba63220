"""Writing files so that a crash leaves no half of one, and telling whether files changed."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_STRAYS = (".DS_Store", "._", "Thumbs.db", "desktop.ini")
_FULL_DISK_BYTES = 10_000_000


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or a new folder, which becomes `path` only if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        # Another process may have finished the same folder first, and may be reading it.
        if not (draft.is_dir() and path.is_dir() and any(path.iterdir())):
            draft.replace(path)


def disk_is_full(folder: Path) -> bool:
    """On a full disk SQLite, DVC, Prefect and safetensors each fail in a way of their own."""
    return shutil.disk_usage(folder).free < _FULL_DISK_BYTES


def write_json(path: Path, value: object) -> None:
    with written_aside(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def digest(*parts: Path | str) -> str:
    """A hash of texts and of the contents of files and folders, wherever those lie."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, str):
            total.update(hashlib.sha256(part.encode()).digest())
            continue
        for file in sorted(part.rglob("*")) if part.is_dir() else [part]:
            # Finder and Explorer leave these in any folder that someone looks into.
            if file.is_file() and not (file != part and file.name.startswith(_STRAYS)):
                total.update(bytes(file.relative_to(part)))
                with file.open("rb") as stream:
                    total.update(hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()[:32]
