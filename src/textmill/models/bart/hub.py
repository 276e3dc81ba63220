"""Fetching a checkpoint from the Hugging Face Hub."""

from pathlib import Path

from huggingface_hub import errors, hf_hub_download

from textmill.errors import UserError
from textmill.models.bart.checkpoint import Checkpoint


def fetch(name: str) -> Checkpoint:
    config = _download(name, "config.json")
    if config is None:
        raise UserError(f"{name} has no config.json, so it is not a BART.")
    checkpoint = Checkpoint(name, config.parent)
    _ = checkpoint.architecture  # refuses another kind of model before the large download
    for file in ("generation_config.json", "tokenizer.json", "model.safetensors"):
        _download(name, file, revision=config.parent.name)
    return checkpoint


def _download(name: str, file: str, revision: str | None = None) -> Path | None:
    """None if the model has no such file."""
    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except errors.RemoteEntryNotFoundError:
        return None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        reason = "there is no such folder or public model. Check the name, or set HF_TOKEN"
    except (OSError, errors.HTTPError):
        reason = "the Hugging Face Hub refused or did not answer. Check the name and the connection"
    raise UserError(f"Cannot fetch {name}: {reason}.")
