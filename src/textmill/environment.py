"""Settings that other libraries read from the environment when they are imported."""

import os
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
    "TF_CPP_MIN_LOG_LEVEL": "3",
    # Off by default on some processors, where it makes an LSTM 1.4 times as fast.
    "TF_ENABLE_ONEDNN_OPTS": "1",
}


def set_defaults() -> None:
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


def cache_folder() -> Path:
    """Where derived files live: all of it can be deleted and is made again on demand."""
    import platformdirs

    return Path(os.environ.get("TEXTMILL_CACHE") or platformdirs.user_cache_dir("textmill"))
