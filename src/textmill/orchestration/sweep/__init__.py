"""Trying values of parameters, each in a workspace of its own, on validation rows."""
