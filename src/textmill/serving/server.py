"""The listening socket, and uvicorn on it."""

import ipaddress
import logging
import socket

import uvicorn

from textmill.errors import UserError
from textmill.serving.app import create_app
from textmill.serving.served import Served

log = logging.getLogger(__name__)

# Longer than clients and proxies keep an idle connection, so that it is they who close it.
_KEEP_ALIVE_SECONDS = 650
_SHUTDOWN_SECONDS = 30


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host:
        raise UserError("Give --host an address.")
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or "
            "--port; port 0 takes any that is free."
        ) from None
    # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{_bracketed(host)}:{port}"


def serve(served: Served, listener: socket.socket) -> None:
    """Until SIGINT or SIGTERM, after which requests that are under way get their answers."""
    host, hosts = listener.getsockname()[0], None
    if ipaddress.ip_address(host).is_loopback:
        # Otherwise a web page could reach the model by pointing its own name at this address.
        hosts = ["localhost", "127.0.0.1", "[::1]", _bracketed(host)]
    else:
        log.warning("Whoever can reach %s can use the model: there is no password.", host)
    config = uvicorn.Config(
        create_app(served, hosts),
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
