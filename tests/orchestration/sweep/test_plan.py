import shutil

import pytest
from support.projects import news, write_pairs

from textmill.errors import UserError
from textmill.orchestration.sweep.plan import USUAL_TRIALS, Plan
from textmill.orchestration.sweep.space import Choices, Range
from textmill.project.changes import apply_changes
from textmill.project.layout import Project
from textmill.project.parameters import Parameters
from textmill.project.scaffold import NewPipeline, create_project


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plan")
    file = write_pairs(folder / "news.tsv", news(60))
    return create_project(
        folder / "project", NewPipeline("summarize", [file], "source", "target")
    ).project


@pytest.fixture
def project(original, tmp_path):
    return Project(shutil.copytree(original.root, tmp_path / "project"))


def plan(project, *assignments, trials=None):
    return Plan(project, None, assignments, trials)


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["train.epoch=1,2"], "Did you mean 'train.epochs'"),
        (["decode.beam=1,0"], "decode.beam cannot be 0"),
        (["decode.beam=1,wide"], "decode.beam cannot be 'wide'"),
        (["decode.beam=1..2.5"], "decode.beam cannot be 2.5"),
        (["train.dropout=0..7"], "train.dropout cannot be 7"),
        (["train.learning_rate=1e-3...inf"], "train.learning_rate cannot be"),
        (["train.width=64,96", "train.heads=2,32"], "With train.heads=32 train.width=96"),
        (["model=transformer,lead", "train.epochs=1,2"], "not a parameter of lead"),
        (["train.workers=1,2"], "With train.workers=2: .* multiple of workers"),
        (["model=lead,word2vec"], "has no model 'word2vec'"),
        (["model=tfidf", "tokenize.stop_words=none.txt"], "There is no file none.txt"),
        (["data.folder=main,other"], "other is missing"),
        (["score_on=test"], "validation rows only"),
        (["task=translate"], "cannot set task"),
        (["gate.level=0.1,0.2"], "no trial meets the gate"),
        (["clean.test_share=0"], "test rows would be"),
        (["clean.valid_share=0.1..0.2"], "on the same rows"),
        (["evaluate.metric=rouge1,rouge2"], "scored in one way"),
        (
            [f"train.{key}=1,2,3,4,5,6" for key in ("epochs", "seed", "patience", "max_steps")],
            "1,296 trials",
        ),
    ],
)
def test_a_wrong_sweep_is_refused_and_leaves_nothing(project, assignments, message):
    before = sorted(project.root.rglob("*"))
    with pytest.raises(UserError, match=message):
        plan(project, *assignments)
    assert sorted(project.root.rglob("*")) == before


def test_choices_make_a_grid_unless_fewer_trials_are_asked_for(project):
    choices = "decode.beam=1,2,4", "train.epochs=1,2"
    shapes = [plan(project, *choices, trials=trials) for trials in (None, 4, 50)]
    assert [(p.is_search, p.trials) for p in shapes] == [(False, 6), (True, 4), (False, 6)]
    assert plan(project, "decode.beam=1..8").trials == USUAL_TRIALS


def test_values_take_their_parameters_type(project):
    space = plan(
        project, "train.decay_share=0..1", "train.epochs=1.0..3", "decode.beam=1,1.0"
    ).space
    assert repr(space["train.decay_share"]) == repr(Range(0.0, 1.0))
    assert repr(space["train.epochs"]) == repr(Range(1, 3))
    assert space["decode.beam"] == Choices((1,))


def test_a_trial_is_what_retrain_would_make_but_for_the_rows_it_scores(project):
    changes = {"model": "lstm", "train.epochs": 3}
    tried = plan(project, "model=transformer,lstm", "train.epochs=3").draft(changes).pipeline()
    apply_changes(project, [], changes)
    assert tried.values() == {**Parameters(project).pipeline("main").values(), "score_on": "valid"}


def test_a_sweep_stays_the_same_until_its_scores_would_change(project):
    def question(trials=None):
        return plan(project, "decode.beam=1..8", trials=trials).question

    first = question()
    apply_changes(project, [], {"decode.beam": 7, "gate.level": 0.2})
    assert question(trials=3) == first
    apply_changes(project, [], {"train.seed": 5})
    second = question()
    write_pairs(project.data / "main" / "more.tsv", news(5, start=60))
    assert len({first, second, question()}) == 3


def test_source_code_that_the_stages_depend_on_counts_and_is_found(project):
    stages = project.root / "dvc.yaml"
    stages.write_text(stages.read_text().replace("- textmill.version", "- src/code"))
    (project.root / "src" / "code" / "__pycache__").mkdir(parents=True)
    questions = []
    for name in ("a.py", "__pycache__/a.pyc", "b.py"):
        (project.root / "src" / "code" / name).write_text("pass")
        made = plan(project, "decode.beam=1,2")
        questions.append(made.question)
    assert questions[0] == questions[1] != questions[2]
    frozen = made.inputs.freeze(project.state / "inputs")
    assert (frozen.workspace(project.state / "1", made.drafts[0]).root / "src/code/b.py").exists()


def test_a_named_file_reaches_the_workspace_and_not_the_project(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stop.txt").write_text("the\n")
    made = plan(project, "model=tfidf", "tokenize.stop_words=stop.txt,null")
    assert made.space["tokenize.stop_words"] == Choices((str(tmp_path / "stop.txt"), None))
    frozen = made.inputs.freeze(project.state / "inputs")
    workspace = frozen.workspace(project.state / "1", made.drafts[0])
    assert (workspace.resources / "stop.txt").read_text() == "the\n"
    assert not (project.resources / "stop.txt").exists()
    assert not (frozen.folder / "resources" / "stop.txt").exists()


def test_edits_during_a_sweep_reach_no_trial(project):
    made = plan(project, "decode.beam=1,2")
    file = project.data / "main" / "news.tsv"
    rows, name = file.read_bytes(), Parameters(project).project_name
    frozen = made.inputs.freeze(project.state / "inputs")
    file.write_text("edited")
    project.parameters_file.write_text("half: [an edit")
    workspace = frozen.workspace(project.state / "1", made.draft({"decode.beam": 2}))
    assert (workspace.data / "main" / "news.tsv").read_bytes() == rows
    assert Parameters(workspace).project_name == name
