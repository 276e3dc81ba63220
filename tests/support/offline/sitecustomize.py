"""In each Python process that a test starts: refuse and note any contact beyond loopback."""

import os
import sys
from pathlib import Path

_LOCAL = ("127.", "::1", "localhost")


def _watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.bind"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    if host is not None and not host.startswith(_LOCAL):
        with Path(os.environ["OUTSIDE_CONTACTS"]).open("a") as log:
            print(event, host, sys.argv, file=log)
        raise OSError(f"tests stay on loopback, and {host!r} is not")


sys.addaudithook(_watch)
