"""`textmill serve` and MLflow's own server, as processes on loopback."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import mlflow.pyfunc
import pandas as pd
import pytest
from support.browser import chromium_page
from support.command import textmill
from support.notices import notices, notices_project
from support.servers import mlflow_server

from textmill.environment import variables
from textmill.errors import UserError
from textmill.models.model import open_model
from textmill.processes import child_module, free_port, wait_for_server
from textmill.project.layout import Project
from textmill.serving.served import Champion
from textmill.serving.server import listen
from textmill.tracking.registry import Registry
from textmill.tracking.store import Store, open_store

pytestmark = pytest.mark.ci

TEXT = notices(1, seed=9)[0][0]


@pytest.fixture
def registry(tmp_path_factory):
    with open_store(Project(notices_project(tmp_path_factory))) as store:
        yield Registry(store, "main")


def folder_of(registry, run):
    return registry.store.artifact(registry.store.find_run(run), "model")


@contextmanager
def serving(*arguments, cwd):
    command = [sys.executable, "-m", "textmill", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 130
        finally:
            server.kill()


def test_no_request_fails_through_a_rollback_and_a_promotion(registry):
    right = {n: open_model(folder_of(registry, f"main-{n}")).predict([TEXT]) for n in (1, 2)}
    assert right[1] != right[2]
    with serving("main", cwd=registry.store.project.root) as client:

        def ask_until(version):
            for _ in range(1000):
                answer = client.post("/predict", json={"texts": [TEXT]}).raise_for_status().json()
                assert answer["outputs"] == right[answer["version"]]
                if answer["version"] == version:
                    return True
                time.sleep(0.03)
            return False

        def promote():
            registry.promote(registry.store.find_run("main-2"), "promoted by hand", "")

        assert client.get("/version").json()["run"] == "main-2"
        for change, version in ((lambda: registry.roll_back(""), 1), (promote, 2)):
            with ThreadPoolExecutor(32) as clients:
                moved = clients.map(ask_until, [version] * 32)
                change()
                assert all(moved)


def test_a_damaged_champion_leaves_the_old_one_in_use(registry, caplog):
    champion = Champion(registry, {})
    (folder_of(registry, "main-1") / "manifest.json").write_text("{")
    registry.roll_back("")
    champion.refresh()
    champion.refresh()
    assert champion.current.version.version == 2
    assert "version 1, could not be loaded" in champion.problem
    assert caplog.text.count("Still serving version 2") == 1
    registry.promote(registry.store.find_run("main-2"), "promoted by hand", "")
    champion.refresh()
    assert champion.problem is None


def test_the_model_stays_while_the_tracking_server_is_away(registry, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with mlflow_server(tmp_path / "server", registry.store.uri) as address:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        champion = Champion(Registry(Store(registry.store.project), "main"), {})
    champion.refresh()
    assert "The registry could not be read" in champion.problem
    assert champion.current.model.predict([TEXT]) != [TEXT]
    registry.roll_back("")
    with mlflow_server(tmp_path / "server", registry.store.uri, port=httpx.URL(address).port):
        champion.refresh()
    assert (champion.problem, champion.current.version.version) == (None, 1)


def test_a_folder_is_served_with_a_page_that_asks_no_other_host(registry, tmp_path):
    folder = folder_of(registry, "main-1")
    with serving(folder, "--set", "decode.sentences=1", cwd=tmp_path) as client:
        assert client.get("/version").json()["decoding"]["sentences"] == 1
        assert client.get("/health", headers={"host": "other.example"}).status_code == 400
        assert client.get("/health", headers={"host": "localhost:80"}).status_code == 200
        assert client.post("/predict", json={"texts": ["a" * 2**22]}).status_code == 413
        with pytest.raises(UserError, match="Choose another --host or --port"):
            listen("127.0.0.1", client.base_url.port)
        with chromium_page() as (page, requests):
            page.goto(str(client.base_url))
            page.get_by_text("/predict").first.click()
            page.get_by_role("button", name="Try it out").click()
            page.get_by_role("button", name="Execute").click()
            assert '"Hi."' in page.inner_text(".live-responses-table .highlight-code")
        assert all(url.startswith((str(client.base_url), "data:")) for url in requests)


def test_an_unknown_model_is_explained(registry):
    refusal = textmill("serve", "mian", "--port", 0, cwd=registry.store.project.root, status=2)
    assert "The pipelines are: main" in refusal.stderr


def test_mlflow_loads_the_champion(registry):
    right = open_model(folder_of(registry, "main-2")).predict([TEXT, ""])
    with variables(MLFLOW_TRACKING_URI=registry.store.uri):
        model = mlflow.pyfunc.load_model(f"models:/{registry.name}@champion")
    for texts in ([TEXT, ""], pd.Series([TEXT, ""]), pd.DataFrame({"any": [TEXT, None]})):
        assert model.predict(texts) == right
    assert model.predict(TEXT) == right[:1]


def test_mlflow_serves_the_champion(registry, tmp_path):
    right = open_model(folder_of(registry, "main-2")).predict([TEXT])
    port, log_file = free_port(), tmp_path / "log"
    options = ["-m", f"models:/{registry.name}@champion", "--env-manager", "local", "-p", str(port)]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {"MLFLOW_TRACKING_URI": registry.store.uri, "PATH": path}
    with (
        log_file.open("wb") as log,
        child_module("mlflow", "models", "serve", *options, env=env, output=log) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        wait_for_server(server, f"{client.base_url}/ping", log_file)
        for body in ({"inputs": [TEXT]}, {"dataframe_records": [{"text": TEXT}]}):
            assert client.post("/invocations", json=body).json() == {"predictions": right}
