"""Prefect tasks and flows."""
