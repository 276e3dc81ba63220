import subprocess
import sys
from pathlib import Path

import pytest
from support.cluster import ISOLATED


@pytest.mark.ci
def test_on_a_cluster_of_two(tmp_path):
    pytest.importorskip("prefect_ray")
    if subprocess.run(["env", *ISOLATED, "true"]).returncode:
        pytest.skip("needs unshare, ip, and leave to make user namespaces")
    tests = Path(__file__).with_name("on_two_nodes.py")
    options = ["-x", "--tb=short", "-p", "no:cacheprovider", "--basetemp", tmp_path]
    command = [*ISOLATED, sys.executable, "-m", "pytest", tests, *options]
    assert subprocess.run(command, timeout=1800).returncode == 0
