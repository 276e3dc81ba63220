"""Installed outside the checkout, and used without activating the environment."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.projects import TINY_TRANSFORMER, options, write_pairs

from textmill.project.starter import synthetic_pairs

CHECKOUT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")


def run(*command, **keywords):
    result = subprocess.run(command, capture_output=True, text=True, **keywords)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.ci
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_retrains_and_predicts(source, tmp_path):
    if source == "wheel":
        run(UV, "build", "--wheel", "--out-dir", tmp_path, CHECKOUT)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        requirement = f"textmill @ git+{CHECKOUT.as_uri()}"
    run(UV, "venv", "--python", sys.executable, tmp_path / "env")
    pinned = ["--constraint", CHECKOUT / "constraints.txt"]
    run(UV, "pip", "install", "--python", tmp_path / "env", *pinned, requirement)
    assert list(tmp_path.glob("env/lib/*/site-packages/textmill/py.typed"))

    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env["PATH"] = os.defpath
    textmill, pairs = tmp_path / "env" / "bin" / "textmill", synthetic_pairs(1000)
    data = ["--data", write_pairs(tmp_path / "pairs.tsv", pairs)]
    project = tmp_path / "project"
    run(
        textmill, "init", project, "--task", "translate", *data, *options(TINY_TRANSFORMER), env=env
    )
    assert "promoted" in run(textmill, "retrain", cwd=project, env=env)
    output = run(textmill, "predict", "main", input=pairs[0][0], cwd=project, env=env)
    assert len(set(output.split()) & set(pairs[0][1].split())) > 3


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from textmill.cli.main import build_parser; build_parser();"
        "print(*{'numpy', 'pydantic', 'pandas', 'mlflow', 'prefect', 'dvc'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", code).split() == []


def test_bash_completes_a_command():
    script = run(sys.executable, "-m", "textmill", "completion", "bash")
    ask = "COMP_WORDS=(textmill retr); COMP_CWORD=1; _shtab_textmill; echo ${COMPREPLY[@]}"
    assert run("bash", input=f"{script}\n{ask}\n").split() == ["retrain"]
