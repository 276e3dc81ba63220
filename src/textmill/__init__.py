"""Retrain text models, and learn whether the new one is better."""

from textmill import environment
from textmill.api import load, summarize
from textmill.errors import UserError
from textmill.version import __version__

environment.set_defaults()

__all__ = ["UserError", "__version__", "load", "summarize"]
