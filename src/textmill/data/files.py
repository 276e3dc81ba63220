"""Which files are data, and their bytes: plain, gzipped or inside a zip archive."""

import gzip
import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from textmill.data.settings import DataSettings
from textmill.data.splits import Split
from textmill.errors import UserError
from textmill.text.lines import LINE_LIMIT, decode_lines, open_bytes

_GIVEN: dict[str, Split] = {
    "test": "test",
    **dict.fromkeys(("valid", "validation", "val", "dev"), "valid"),
}
_STRAY = re.compile(
    r"(^|/)(\.|~\$|__MACOSX/)|([~#]|\.(bak|old|orig|sw[a-p]|tmp|part|crdownload)|:Zone\.Identifier"
    r"|\bThumbs\.db|\bdesktop\.ini)$",
    re.IGNORECASE,
)
_ALWAYS_UNPACKED = 64 * 2**20  # bytes
_USUAL_RATIO = 20  # text seldom packs smaller
_DAMAGED = (OSError, EOFError, zlib.error, zipfile.BadZipFile)


class Unsuitable(UserError):
    """A file that does not hold what the pipeline reads. It may be no data at all."""


@dataclass(frozen=True)
class DataFile:
    name: str  # within the data folder, so that no output holds a machine's path
    path: Path
    split: Split = "train"
    member: str | None = None  # within the zip archive at `path`

    @property
    def unpacked_name(self) -> str:
        return re.sub(r"(?i)\.gz$", "", self.name)

    @property
    def stored_name(self) -> str:
        """Of the file in the folder: for a member, that of its archive."""
        return self.name.removesuffix(f"/{self.member}") if self.member else self.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.unpacked_name).suffix.lower()

    @contextmanager
    def open(self, settings: DataSettings) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            stream = stack.enter_context(open_bytes(self.path))
            try:
                if self.member is not None:
                    archive = stack.enter_context(zipfile.ZipFile(stream))
                    self.check_archive(archive, settings)
                    stream = stack.enter_context(self._open_member(archive, self.member))
                if self.name != self.unpacked_name:
                    stream = io.BufferedReader(_Gunzipped(stream, self, settings), 2**20)
                yield stream
            except _DAMAGED as error:
                raise self.damaged(error) from None

    @contextmanager
    def seekable(self, settings: DataSettings) -> Iterator[IO[bytes]]:
        with self.open(settings) as stream:
            if self.member is None and stream.seekable():
                yield stream
                return
            with tempfile.TemporaryFile() as unpacked:
                shutil.copyfileobj(stream, unpacked)
                unpacked.seek(0)
                yield unpacked

    def lines(self, settings: DataSettings, limit: int = LINE_LIMIT) -> Iterator[str]:
        with self.open(settings) as stream:
            yield from decode_lines(stream, self.name, settings.encoding, limit)

    def check_archive(self, archive: zipfile.ZipFile, settings: DataSettings) -> None:
        # zipfile never gives more than the sizes that an archive declares.
        self.check_unpacked(sum(member.file_size for member in archive.infolist()), settings)

    def check_unpacked(self, size: int, settings: DataSettings) -> None:
        if size > max(_ALWAYS_UNPACKED, settings.max_unpack_ratio * self.path.stat().st_size):
            raise UserError(
                f"{self.name} unpacks to over the limit of {settings.max_unpack_ratio} times its "
                "size. If it really is text, raise data.max_unpack_ratio."
            )

    def damaged(self, error: Exception) -> UserError:
        return UserError(
            f"{self.name} is damaged, or is not what its name says ({error}). Export it again."
        )

    def _open_member(self, archive: zipfile.ZipFile, member: str) -> IO[bytes]:
        try:
            return archive.open(member)
        except RuntimeError:  # as is NotImplementedError
            raise UserError(
                f"{self.name} has a password or a rare kind of compression. Unpack it first."
            ) from None


class _Gunzipped(io.RawIOBase):
    """A gzip file declares no size that can be trusted, so it is measured."""

    def __init__(self, packed: IO[bytes], file: DataFile, settings: DataSettings) -> None:
        self._packed, self._file, self._settings = packed, file, settings
        self._stream = gzip.GzipFile(fileobj=packed)
        self._measured = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._file.check_unpacked(self._stream.tell(), self._settings)
        # Measuring all of it takes far less time than parsing up to the limit would.
        if not self._measured and self._stream.tell() > _USUAL_RATIO * self._packed.tell():
            self._measure()
        return count

    def _measure(self) -> None:
        place = self._packed.tell()
        self._packed.seek(0)
        with gzip.GzipFile(fileobj=self._packed) as whole:
            while whole.read(2**22):
                self._file.check_unpacked(whole.tell(), self._settings)
        self._packed.seek(place)
        self._measured = True


def files_in(folder: Path) -> list[DataFile]:
    """Given test rows come first, then given validation rows; within each, files go by name."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}. Put the data there, or run `dvc pull`.")
    found = []
    for path in folder.rglob("*"):
        relative = path.relative_to(folder)
        name = _printable(relative.as_posix())
        if not _STRAY.search(name) and not (path.is_dir() and not path.is_symlink()):
            split = _GIVEN.get(relative.parts[0].lower()) if relative.parent.name else None
            found.append(DataFile(name, path, split or "train"))
    found.sort(key=lambda file: (("test", "valid", "train").index(file.split), file.name))
    return list(_with_archives_opened(found))


def files_named(paths: Iterable[Path]) -> list[DataFile]:
    named = [DataFile(_printable(path.name), path) for path in paths]
    for file in named:
        open_bytes(file.path).close()
    return list(_with_archives_opened(named))


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _with_archives_opened(files: Iterable[DataFile]) -> Iterator[DataFile]:
    for file in files:
        if not file.name.lower().endswith(".zip"):
            yield file
            continue
        try:
            with zipfile.ZipFile(file.path) as archive:
                members = sorted(set(archive.namelist()))
        except _DAMAGED as error:
            raise file.damaged(error) from None
        for member in members:
            if not member.endswith("/") and not _STRAY.search(member.removeprefix("./")):
                yield DataFile(f"{file.name}/{member}", file.path, file.split, member)
