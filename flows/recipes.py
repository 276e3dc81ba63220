"""The five reference recipes in one project, compared: `python flows/recipes.py DATA DIR`.

DATA is laid out as docs/benchmarks.md says. Run it again, and only what is stale is retrained.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from prefect import flow

from textmill.cli.retrain import print_outcomes
from textmill.environment import show_progress
from textmill.orchestration.retrain import retrain
from textmill.orchestration.server import prefect_server
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.project.scaffold import NewPipeline, add_pipeline, create_project
from textmill.project.yaml_files import parse_changes
from textmill.tracking.gate import Outcome


def recipes(data: Path) -> dict[str, NewPipeline]:
    news = data / "cnn_dailymail"
    articles = NewPipeline(
        "summarize",
        [news / "train.jsonl"],
        "article",
        "highlights",
        valid=[news / "validation.jsonl"],
        test=[news / "test.jsonl"],
    )
    pairs = data / "tatoeba" / "first10k"
    return {
        "titles": NewPipeline(
            "summarize", [data / "reviews" / "Reviews.csv"], "Text", "Summary", model="lstm"
        ),
        "german": NewPipeline(
            "translate",
            [pairs / "train.tsv"],
            "2",
            "1",
            valid=[pairs / "valid.tsv"],
            test=[pairs / "test.tsv"],
            model="repeat_lstm",
        ),
        "extracts": replace(articles, model="frequency", changes={"decode.sentences": 5}),
        "vectors": NewPipeline(
            "embed",
            [data / "indonesian" / "news.csv"],
            "text",
            changes={
                "tokenize.stop_words": str(data / "indonesian" / "stopwords.txt"),
                "tokenize.vocabulary": 18_000,
                "tokenize.min_count": 1,
                "train.dimensions": 256,
                "train.window": 5,
            },
        ),
        "abstracts": replace(articles, model="bart"),
    }


def set_up(folder: Path, pipelines: dict[str, NewPipeline]) -> Project:
    project = Project(folder.resolve())
    for name, request in pipelines.items():
        if not project.parameters_file.exists():
            create_project(folder, request, name)
        elif name not in Parameters(project).names:
            add_pipeline(project, name, request)
    return project


@flow(name="textmill-recipes", persist_result=False)
def compare_recipes(folder: str, names: list[str]) -> list[Outcome]:
    """A subflow for each recipe, so that Prefect shows how long each takes."""
    return [retrain(folder, [name]).outcomes[0] for name in names]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--only", nargs="+", choices=recipes(Path()), help="some of the recipes")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME.KEY=VALUE", help="for a new pipeline"
    )
    arguments = parser.parse_args()
    show_progress()
    chosen = {}
    for name, request in recipes(arguments.data).items():
        if name in (arguments.only or [name]):
            own = [change.partition(".")[2] for change in arguments.set if change.startswith(name)]
            chosen[name] = replace(request, changes={**request.changes, **parse_changes(own)})
    project = set_up(arguments.folder, chosen)
    with prefect_server(project):
        print_outcomes(compare_recipes(str(project.root), list(chosen)))
