"""MLflow's UI on a project's runs."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from textmill.processes import child_module, free_port, wait_for_server
from textmill.project.layout import Project
from textmill.tracking.store import open_store


@contextmanager
def mlflow_ui(project: Project, port: int) -> Iterator[tuple[str, subprocess.Popen[bytes] | None]]:
    """The address of the runs, and the server that was started unless the user has one."""
    with open_store(project) as store:
        # Otherwise the UI opens on its view for traces, in place of the runs.
        page = f"{store.page}?workflowType=machine_learning"
    if store.is_served:
        yield store.uri.rstrip("/") + page, None
        return
    port = free_port(port)
    options = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    env = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # a password in it stays out of `ps`
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",  # or its pages for LLMs fetch price lists from GitHub
    }
    project.state.mkdir(exist_ok=True)
    log_file = project.state / "ui.log"
    with (
        log_file.open("wb") as log,
        child_module("mlflow", "server", *options, env=env, output=log) as server,
    ):
        wait_for_server(server, f"http://127.0.0.1:{port}/health", log_file)
        yield f"http://127.0.0.1:{port}{page}", server
