"""The Prefect server that a flow reports to: the user's, or one of the project's own."""

import importlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from importlib.metadata import version
from pathlib import Path

from textmill.environment import cache_folder, variables
from textmill.errors import without_credentials
from textmill.files import read_json, write_json, written_aside
from textmill.processes import answers, child_module, free_port, wait_for_server
from textmill.project.layout import Project

_PREFECT_PORT = 4200


@contextmanager
def prefect_server(project: Project, *, lasting: bool = False) -> Iterator[None]:
    """Run flows inside this block. A `lasting` server has the UI, and makes schedules fire."""
    server = nullcontext() if os.environ.get("PREFECT_API_URL") else _own_server(project, lasting)
    with server:
        from httpx import HTTPError
        from prefect import get_client

        try:
            with get_client(sync_client=True) as client:
                if error := client.api_healthcheck():
                    raise HTTPError(str(error))
            yield
        except HTTPError as error:
            place = os.environ["PREFECT_API_URL"]
            raise OSError(without_credentials(f"Prefect at {place} failed: {error}")) from None


@contextmanager
def _own_server(project: Project, lasting: bool) -> Iterator[None]:
    home = project.state / "prefect"
    home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        server = None
        origin = _lasting_server(home)
        if origin is None:
            port = free_port(_PREFECT_PORT if lasting else 0)
            origin = f"http://127.0.0.1:{port}"
            server = stack.enter_context(_started(home, port, lasting))
        addresses = {"PREFECT_API_URL": f"{origin}/api", "PREFECT_UI_URL": origin}
        # Loopback is never behind the user's proxy.
        direct = f"127.0.0.1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
        stack.enter_context(variables(PREFECT_HOME=str(home), no_proxy=direct, **addresses))

        # Seconds of imports, spent while the server starts.
        importlib.import_module("textmill.orchestration.retrain")
        importlib.import_module("dvc.repo")
        from prefect import settings

        if server:
            wait_for_server(server, f"{origin}/api/health", home / "server.log")
        if server and lasting:
            write_json(home / "server.json", {"origin": origin, "home": str(home)})
            stack.callback((home / "server.json").unlink, missing_ok=True)
        # For a program that imported Prefect before it got here.
        updates = {getattr(settings, name): value for name, value in addresses.items()}
        stack.enter_context(settings.temporary_settings(updates))
        stack.callback(_send_what_is_queued)
        yield


def _send_what_is_queued() -> None:
    """Prefect would do it at exit, and then spend minutes on a server that is gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=5)
    EventsWorker.drain_all(timeout=5)


def _lasting_server(home: Path) -> str | None:
    with suppress(FileNotFoundError):
        known = read_json(home / "server.json")
        # A copy of the project has the file too.
        if known["home"] == str(home) and answers(f"{known['origin']}/api/health"):
            return str(known["origin"])
    return None


@contextmanager
def _started(home: Path, port: int, lasting: bool) -> Iterator[subprocess.Popen[bytes]]:
    if not (home / "prefect.db").exists():
        with written_aside(home / "prefect.db") as draft:
            shutil.copyfile(_empty_database(), draft)
    env = {
        **_housed_in(home),
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        "PREFECT_UI_ENABLED": str(lasting),
        "PREFECT_UI_API_URL": "/api",
        "PREFECT_UI_STATIC_DIRECTORY": str(cache_folder() / "prefect-ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT__SERVER_FINAL": "1",
        # By default any page in the user's browser may call the API, and so run code.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://127.0.0.1:{port}",
    }
    if not lasting:
        env["PREFECT__SERVER_EPHEMERAL"] = "1"
    app = ["--factory", "prefect.server.api.server:create_app"]
    options = ["--host", "127.0.0.1", "--port", str(port), "--log-level", "warning"]
    with (
        (home / "server.log").open("wb") as log,
        child_module("uvicorn", *app, *options, env=env, output=log) as server,
    ):
        yield server


def _housed_in(home: Path) -> dict[str, str]:
    """The database is named, or Prefect would migrate one that the user's settings point at."""
    path = str(home / "prefect.db").replace("%", "%25").replace("?", "%3F")
    return {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{path}",
    }


def _empty_database() -> Path:
    """Built once for each version of Prefect, whose migrations take seconds."""
    template = cache_folder() / "databases" / f"prefect-{version('prefect')}.db"
    if not template.exists():
        with written_aside(template) as draft:
            upgrade = [sys.executable, "-P", "-m", "prefect", "server", "database", "upgrade", "-y"]
            env = {**os.environ, **_housed_in(draft.parent)}
            subprocess.run(upgrade, env=env, check=True, capture_output=True)
            (draft.parent / "prefect.db").replace(draft)
    return template
