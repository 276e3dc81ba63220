"""The webhook. Its address is often a secret, so it lives in the environment and in no log."""

import html
import logging
import os
from typing import Literal

import httpx

from textmill.errors import without_credentials
from textmill.project.layout import Project

WEBHOOK = "TEXTMILL_WEBHOOK"

log = logging.getLogger(__name__)


def notify(
    event: Literal["promoted", "failed"], project: Project, pipeline: str | None, message: str
) -> None:
    if not (address := os.environ.get(WEBHOOK)):
        return
    message = without_credentials(message)
    subject = f"{project.root.name}/{pipeline}" if pipeline else project.root.name
    # Chat services show `text`, and would take a cell such as <!channel> for a mention.
    text = html.escape(f"textmill {subject} {event}. {message}", quote=False)
    body = {"event": event, "project": project.root.name, "pipeline": pipeline, "message": message}
    try:
        httpx.post(address, json={**body, "text": text}, timeout=10).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        log.warning("The webhook failed: %s.", type(error).__name__)
