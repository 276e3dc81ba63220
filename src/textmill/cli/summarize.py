"""`textmill summarize`: a summary of each document, with no project."""

import argparse
from pathlib import Path

import textmill
from textmill.api import method_or_model
from textmill.cli.common import MODEL_HELP, Commands


def add_commands(commands: Commands) -> None:
    about = "print a summary of each document, a sentence a line"
    parser = commands.add_parser("summarize", help=about, description=f"{about.capitalize()}.")
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="default: standard input")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--method", help="textrank (the default), tfidf, frequency, lead or bart")
    how.add_argument("--model", help=MODEL_HELP)
    add("--sentences", type=int, metavar="N", help="at most this many (default: 3; frequency: 5)")
    add("--words", type=int, metavar="N", help="at most this many, in whole sentences")
    add("--language", metavar="CODE", help="such as en, de or id (default: told from the text)")
    add("--stop-words", type=Path, metavar="FILE", help="in place of the language's own")
    add("--encoding", default="utf-8", help="of the documents (default: utf-8)")
    parser.set_defaults(run=_summarize)


def _summarize(arguments: argparse.Namespace) -> None:
    from textmill.text.lines import read_text

    files = arguments.files or [Path("-")]
    # Read first, so that a wrong path is reported before a model loads or anything is printed.
    texts = [read_text(None if file == Path("-") else file, arguments.encoding) for file in files]
    method, name = method_or_model(arguments.method, arguments.model)
    model = None if name is None else textmill.load(name)
    for number, (file, text) in enumerate(zip(files, texts, strict=True)):
        summary = textmill.summarize(
            text,
            method=method,
            sentences=arguments.sentences,
            words=arguments.words,
            language=arguments.language,
            stop_words=arguments.stop_words,
            model=model,
        )
        if len(files) > 1:
            print(f"\n==> {file} <==" if number else f"==> {file} <==")
        if summary:
            print(summary)
