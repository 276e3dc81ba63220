"""Real servers on loopback, for as long as a block lasts."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support.projects import wait_until

from textmill.processes import answers, child_module, free_port, wait_for_server


@contextmanager
def _program(*command, **keywords):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, **quiet, **keywords)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def _find(name, *places):
    found = shutil.which(name) or next((str(p) for g in places for p in Path("/").glob(g)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return Path(found)


@contextmanager
def postgresql():
    programs = _find("initdb", "usr/lib/postgresql/*/bin/initdb").resolve().parent
    port = str(free_port())
    with tempfile.TemporaryDirectory() as folder:
        owner = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            owner["user"] = "nobody"
        create = [programs / "initdb", "-D", "db", "-U", "mlflow", "-A", "trust", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **owner)
        options = ["-D", "db", "-h", "127.0.0.1", "-p", port, "-k", folder, "-F"]
        with _program(programs / "postgres", *options, **owner) as server:
            ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port]
            wait_until(lambda: subprocess.run(ready).returncode == 0)
            yield f"postgresql+psycopg://mlflow@127.0.0.1:{port}/postgres"
            server.send_signal(2)
            server.wait()


@contextmanager
def _module_server(folder, health, module, *arguments, env):
    folder.mkdir(exist_ok=True)
    with (
        (folder / "log").open("wb") as log,
        child_module(module, *arguments, env=env, output=log) as server,
    ):
        wait_for_server(server, health, folder / "log")
        yield


@contextmanager
def mlflow_server(folder, database, port=None):
    port = str(port or free_port())
    address = f"http://127.0.0.1:{port}"
    options = ["--host", "127.0.0.1", "--port", port, "--workers", "1"]
    stores = ["--backend-store-uri", database, "--artifacts-destination", str(folder / "artifacts")]
    env = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with _module_server(
        folder, f"{address}/health", "mlflow", "server", *options, *stores, env=env
    ):
        yield address


@contextmanager
def prefect_server(folder):
    port = str(free_port())
    address = f"http://127.0.0.1:{port}/api"
    command = ["prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"]
    env = {"PREFECT_HOME": str(folder), "PREFECT_API_URL": address}
    with _module_server(folder, f"{address}/health", *command, env=env):
        yield address


@contextmanager
def s3_server(folder, bucket):
    """SeaweedFS. Yields the standard variables by which a client finds it."""
    from botocore.config import Config
    from botocore.session import get_session

    folder.mkdir()
    key = {"accessKey": "test-key", "secretKey": "test-secret"}
    identity = {"name": "test", "credentials": [key], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    options = [
        *("-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"),
        *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.telemetry=false"),
        "-master.volumeSizeLimitMB=64",
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    address = f"http://127.0.0.1:{ports['s3.port']}"
    with _program(_find("weed"), "server", *options, cwd=folder):
        wait_until(lambda: answers(f"{address}/status"))
        get_session().create_client(
            "s3",
            region_name="us-east-1",
            endpoint_url=address,
            aws_access_key_id=key["accessKey"],
            aws_secret_access_key=key["secretKey"],
            config=Config(defaults_mode="legacy"),
        ).create_bucket(Bucket=bucket)
        yield {
            "AWS_ENDPOINT_URL": address,
            "AWS_ACCESS_KEY_ID": key["accessKey"],
            "AWS_SECRET_ACCESS_KEY": key["secretKey"],
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@contextmanager
def webhook():
    """Yields its address, and the list of the messages that it gets."""
    messages = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/secret-path", messages
        server.shutdown()
