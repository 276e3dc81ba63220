"""Fetching a checkpoint from the Hugging Face Hub."""

from pathlib import Path

from huggingface_hub import errors, snapshot_download

from textmill.errors import UserError
from textmill.models.bart.checkpoint import Checkpoint

_FILES = ["config.json", "generation_config.json", "tokenizer.json", "model.safetensors"]


def fetch(name: str) -> Checkpoint:
    # Another kind of model is refused before the large download.
    _ = Checkpoint(name, _download(name, _FILES[:1])).architecture
    return Checkpoint(name, _download(name, _FILES))


def _download(name: str, files: list[str]) -> Path:
    try:
        return Path(snapshot_download(name, allow_patterns=files))
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        reason = "there is no such folder or public model. Check the name, or set HF_TOKEN"
    except (errors.LocalEntryNotFoundError, errors.HfHubHTTPError):
        reason = "the Hugging Face Hub refused or did not answer. Check the name and the connection"
    except Exception as error:  # a full disk, or the HTTP client's own errors in mid-download
        reason = f"{type(error).__name__}: {error}"
    raise UserError(f"Cannot fetch {name}: {reason}.")
