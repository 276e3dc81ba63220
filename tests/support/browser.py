"""A page in the machine's own Chromium."""

import shutil
from contextlib import contextmanager

import pytest

_QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@contextmanager
def chromium_page(**options):
    """The page, and a list that gathers the address of each request that it makes."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        page, requests = browser.new_page(**options), []
        page.on("request", lambda request: requests.append(request.url))
        yield page, requests
        browser.close()
