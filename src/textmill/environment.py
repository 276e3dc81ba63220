"""What surrounds a process: the variables that libraries read, the log and the cache."""

import gc
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_DEFAULTS = {
    # Telemetry is on in each of these libraries unless it is told otherwise.
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "RAY_USAGE_STATS_ENABLED": "0",
    # MLflow would otherwise wait four minutes before it says that a server is gone.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    # Off by default on some processors, where it makes an LSTM 1.4 times as fast.
    "TF_ENABLE_ONEDNN_OPTS": "1",
}


def set_defaults() -> None:
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


@contextmanager
def variables(**values: str) -> Iterator[None]:
    """Set environment variables while the block lasts."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


def collect_garbage_seldom() -> None:
    """At Python's own rate, collections take a quarter of the time of the heavy imports."""
    gc.set_threshold(50_000, 20)


def show_progress() -> None:
    """Print textmill's messages on standard error. Prefect's own stay in its UI."""
    log = logging.getLogger("textmill")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")


def cache_folder() -> Path:
    """Where derived files live: all of it can be deleted and is made again on demand."""
    import platformdirs

    return Path(os.environ.get("TEXTMILL_CACHE") or platformdirs.user_cache_dir("textmill"))
