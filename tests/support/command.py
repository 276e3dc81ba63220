"""The command, run as a user runs it."""

import subprocess
import sys


def textmill(*arguments, cwd=None, input=None, env=None, status=0):
    result = subprocess.run(
        [sys.executable, "-m", "textmill", *map(str, arguments)],
        cwd=cwd,
        input=input or "",
        env=env,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result
