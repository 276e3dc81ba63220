"""Data files by their hashes in DVC's cache, which holds them whether or not git was told."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from textmill.errors import UserError
from textmill.files import written_aside
from textmill.project.layout import Project

Hashes = dict[str, str]  # each file's MD5, by its path in a folder


def file_hashes(project: Project, folder: Path) -> Hashes:
    """Of the files that DVC versions: `.dvcignore` leaves some out."""
    from dvc.fs import localfs
    from dvc.ignore import DvcIgnoreFilter

    hashes = {}
    for name in sorted(DvcIgnoreFilter(localfs, str(project.root)).find(localfs, str(folder))):
        with Path(name).open("rb") as file:
            md5 = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
        hashes[Path(name).relative_to(folder).as_posix()] = md5.hexdigest()
    return hashes


def has_remote(repo: Any) -> bool:
    return bool(repo.config["core"].get("remote"))


def cached_file(repo: Any, md5: str, name: str) -> Path:
    """Fetched from the default remote if the cache lacks it."""
    from dvc_data.hashfile.hash_info import HashInfo

    path = Path(repo.cache.local.oid_to_path(md5))
    if not path.exists() and has_remote(repo):
        repo.cloud.pull([HashInfo("md5", md5)])
    if not path.exists():
        raise UserError(f"{name} ({md5}) is not in DVC's cache, nor on a default remote.")
    return path


def copy_files(repo: Any, hashes: Mapping[str, str], folder: Path) -> None:
    # The names may come from a shared server.
    if strays := [name for name in hashes if Path(name).is_absolute() or ".." in Path(name).parts]:
        raise UserError(f"{strays[0]} would lie outside {folder}.")
    cached = {name: cached_file(repo, md5, name) for name, md5 in hashes.items()}
    for name, file in cached.items():
        with written_aside(folder / name) as draft:
            shutil.copyfile(file, draft)
