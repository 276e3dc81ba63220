"""This project's nightly retrain: `python flows/nightly.py`.

It is `textmill schedule --cron '0 2 * * *'` in Python, as a start for a flow of your own.
"""

from contextlib import suppress
from pathlib import Path

from textmill.environment import show_progress
from textmill.orchestration.server import prefect_server
from textmill.orchestration.timetable import Timetable
from textmill.project.layout import Project

if __name__ == "__main__":
    show_progress()
    project = Project.find(Path(__file__).parent)
    with suppress(KeyboardInterrupt), prefect_server(project, lasting=True):
        from textmill.orchestration.schedule import serve_schedule

        serve_schedule(project, [], Timetable.parse("0 2 * * *", None, None), print)
