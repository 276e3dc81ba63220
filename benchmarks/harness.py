"""What every benchmark needs: the real data, a peer's own environment, and a timed command."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TEXTMILL = Path(sys.executable).with_name("textmill")
_PEERS = Path(__file__).parent / ".peers"


def data_folder() -> Path:
    if not os.environ.get("TEXTMILL_DATA"):
        sys.exit("Set TEXTMILL_DATA to the folder of real data: see docs/benchmarks.md.")
    return Path(os.environ["TEXTMILL_DATA"]).resolve()


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of an environment that holds the peer, installed on first use."""
    folder = _PEERS / name
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != "\n".join(requirements):
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        installed.write_text("\n".join(requirements))
    return python


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_gib: float  # of the largest process
    output: str


def measure(*command: object, cwd: Path | None = None) -> Measured:
    """Run a command from start to exit, with this environment's programs on the path."""
    path = f"{TEXTMILL.parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, stdout=output, env={**os.environ, "PATH": path}
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"Failed: {command}")
        output.seek(0)
        return Measured(seconds, usage.ru_maxrss / 2**20, output.read())
