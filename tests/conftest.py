import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

import textmill  # noqa: F401  (turns telemetry off before a test imports another library)

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

# A shell makes its background jobs, and so their children, ignore Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ.setdefault("TEXTMILL_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("TEXTMILL_DATA"):
        pytest.skip("TEXTMILL_DATA is not set")
    return Path(os.environ["TEXTMILL_DATA"]).resolve()
