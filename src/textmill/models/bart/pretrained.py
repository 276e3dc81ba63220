"""A Hugging Face BART as an ordinary model folder, converted once and cached."""

import logging
import shutil
import tempfile
from pathlib import Path

from textmill.environment import cache_folder
from textmill.errors import UserError
from textmill.files import digest, written_aside
from textmill.models.bart import tokenizer
from textmill.models.bart.checkpoint import Checkpoint
from textmill.models.bart.settings import BartDecode
from textmill.models.folder import Description, ModelFolder
from textmill.text.clean import CleaningRules

_CONVERSION_VERSION = 1  # raise it when a checkpoint would convert differently

log = logging.getLogger(__name__)


def pretrained_folder(name: str) -> Path:
    """`name` is a local folder or a name on the Hub. A second call needs no network."""
    if not name:
        raise UserError("Name a Hugging Face model or a folder, as in hf:facebook/bart-large-cnn.")
    local = Path(name).expanduser()
    is_local = local.is_dir()
    key = digest(_fingerprint(local) if is_local else name)
    path = cache_folder() / "pretrained" / f"{key}-{_CONVERSION_VERSION}"
    folder = ModelFolder(path)
    parts = (folder.manifest_file, folder.weights_file, folder.decoding_file)
    if not all(part.exists() for part in (*parts, path / "tokenizer" / tokenizer.FILE)):
        from textmill.models.bart.hub import fetch

        checkpoint = Checkpoint(name, local) if is_local else fetch(name)
        shutil.rmtree(path, ignore_errors=True)
        with written_aside(path) as draft:
            _convert(checkpoint, ModelFolder(draft))
    return path


def _fingerprint(folder: Path) -> str:
    """Changes when a file does, without the seconds that hashing the weights would take."""
    files = [(file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file()]
    return repr([folder.resolve(), [(name, s.st_size, s.st_mtime_ns) for name, s in files]])


def _convert(checkpoint: Checkpoint, folder: ModelFolder) -> None:
    architecture = checkpoint.architecture.as_json()
    architecture["generation"] = checkpoint.generation().model_dump()
    description = Description(
        task="summarize",
        kind="bart",
        cleaning=CleaningRules(),
        tokenize={},
        train={},
        architecture=architecture,
        data_digest="",
    )
    log.info("Converting %s, which is needed only once.", checkpoint.name)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copyfile(checkpoint.tokenizer_file(), Path(scratch) / tokenizer.FILE)
        folder.write(description, Path(scratch), checkpoint.weights())
    folder.write_decoding(BartDecode())
