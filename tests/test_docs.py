"""The manual says what the product does."""

import re
import runpy
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from support.projects import TINY_TRANSFORMER, Workspace, news, write_pairs

from textmill.cli.main import build_parser
from textmill.project.starter import synthetic_pairs

CHECKOUT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]}

# These stay in the foreground, download, or need a cluster or a team's servers. Each has a test of
# its own; here they are only parsed.
SKIPPED_LINE = re.compile(r"textmill (ui|schedule)|hf:|--model bart")
SKIPPED_BLOCK = re.compile(
    r"serve |curl |ray\b|workers|example\.org|make |pip |TEXTMILL_DATA|cd news"
)


def blocks(page, language="sh"):
    found = re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [block.replace("\\\n", " ") for block in found]


@pytest.mark.parametrize("name", PAGES)
def test_commands_parse_and_links_lead_somewhere(name):
    page, known = PAGES[name], PAGES["parameters.md"].read_text()
    for command in re.findall(r"(?m)(?:^|&& |\| )textmill ([^|\n]*)", "".join(blocks(page))):
        arguments = build_parser().parse_args(shlex.split(command, comments=True))
        for change in getattr(arguments, "set", None) or []:
            assert f"`{change.partition('=')[0]}`" in known
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in linked.read_text().lower()


def test_the_parameters_page_is_current():
    generator = runpy.run_path(str(CHECKOUT / "docs" / "generate_parameters.py"))
    assert PAGES["parameters.md"].read_text() == generator["page"]()


def write_samples(folder):
    """Synthetic stand-ins for the files that the manual names."""
    pairs, texts = synthetic_pairs(300), pd.DataFrame(news(150))
    write_pairs(folder / "pairs.tsv", pairs, header=("de", "en"))
    tables = {
        ("Reviews.csv", "reviews.csv"): ["Text", "Summary"],
        ("news.csv",): ["text", "title"],
        ("papers.jsonl",): ["abstract", "tldr"],
    }
    for names, columns in tables.items():
        for name in names:
            table = texts.set_axis(columns, axis=1)
            if name.endswith(".csv"):
                table.to_csv(folder / name, index=False)
            else:
                table.to_json(folder / name, orient="records", lines=True)
    held_out = pd.DataFrame(synthetic_pairs(1100)[1000:], columns=["text", "summary"])
    held_out.to_csv(folder / "held-out.csv", index=False)
    lines = {
        "deu.txt": [f"{english}\t{invented}" for invented, english in pairs],
        "train.de": [invented for invented, _ in pairs],
        "train.en": [english for _, english in pairs],
        "corpus.txt": [f"{text} A man, a woman and the king of France." for text in texts[0]],
        "stopwords.txt": ("king", "the"),
        **dict.fromkeys(["article.txt", "abstract.txt", "news/one.txt"], texts[0][:3]),
    }
    for name, content in lines.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(f"{line}\n" for line in content))


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    """A project with the runs main-1, its champion, to main-4."""
    project = Workspace.at(tmp_path_factory.mktemp("docs") / "project")
    project.init(synthetic_pairs(800), changes=TINY_TRANSFORMER).textmill("retrain")
    file = project.root / "params.yaml"
    for beam in (2, 3, 5):
        file.write_text(re.sub(r"beam: \d", f"beam: {beam}", file.read_text()))
        project.repro()
    project.run("git", "add", "dvc.lock", "params.yaml")
    project.run("git", "commit", "--message", "Train")
    for name in ("old", "new"):
        shutil.copytree(project.artifacts().model, project.root / name / "model")
    return project


def script_of(page):
    kept = "".join(block for block in blocks(page) if not SKIPPED_BLOCK.search(block))
    return "\n".join(line for line in kept.splitlines() if not SKIPPED_LINE.search(line))


@pytest.fixture(scope="module", autouse=True)
def git_identity():
    with pytest.MonkeyPatch.context() as patch:
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@localhost")
        yield


@pytest.mark.ci
@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if script_of(page)])
def test_the_commands_run(name, translator, tmp_path):
    project = replace(translator, root=tmp_path / "project")
    if name == "summaries.md":
        project.init(news(150), "summarize", "ranker").textmill("retrain")
    else:
        shutil.copytree(translator.root, project.root)
    write_samples(project.root)
    script = script_of(PAGES[name])
    if name == "record.md":  # its reader comes back from the restored project
        script = script.replace("textmill gc", "cd ../project && textmill gc")
    if name == "commands.md":  # its one command prints nothing
        script += "\ncomplete -p textmill"
    assert project.run("bash", "-eu", "-o", "pipefail", "-c", script).stdout
    assert project.outside_contacts() == ""


@pytest.mark.ci
def test_the_python_page_runs(translator):
    for code in blocks(PAGES["python.md"], "python"):
        assert translator.run(sys.executable, "-c", code).stdout
