"""`serve`."""

import argparse

from textmill.cli.common import MODEL_HELP, Commands, add_set_option, decoding_changes, port


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="answer HTTP requests, following the champion")
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument("--host", default="127.0.0.1", help="loopback by default")
    parser.add_argument("--port", type=port, default=8000, help="8000 by default; 0 for any")
    add_set_option(parser, "a decoding parameter, such as decode.beam=1")
    parser.set_defaults(run=_serve)


def _serve(arguments: argparse.Namespace) -> None:
    from textmill.serving.served import open_served
    from textmill.serving.server import address, listen, serve

    with (
        listen(arguments.host, arguments.port) as listener,
        open_served(arguments.model, decoding_changes(arguments.set)) as served,
    ):
        print(f"Serving {arguments.model} at {address(listener)}", flush=True)
        serve(served, listener)
