"""`ui`."""

import argparse

from textmill.cli.common import Commands, open_in_browser, port
from textmill.errors import without_credentials


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("ui", help="open the project's runs in MLflow's UI")
    parser.add_argument(
        "--port", type=port, default=5000, help="on loopback; another if it is taken"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(run=_ui)


def _ui(arguments: argparse.Namespace) -> None:
    from textmill.project.layout import Project
    from textmill.tracking.ui import mlflow_ui

    with mlflow_ui(Project.find(), arguments.port) as (address, server):
        print(f"MLflow UI: {without_credentials(address)}", flush=True)
        if not arguments.no_browser:
            open_in_browser(address)
        if server:
            server.wait()
