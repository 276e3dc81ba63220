import pytest
from support.projects import news, write_pairs

from textmill.errors import UserError
from textmill.project.changes import apply_changes
from textmill.project.parameters import Parameters
from textmill.project.scaffold import NewPipeline, add_pipeline, create_project
from textmill.project.yaml_files import parse_changes


@pytest.fixture
def project(tmp_path):
    pairs = write_pairs(tmp_path / "pairs.tsv", news(40))
    return create_project(
        tmp_path / "project", NewPipeline("summarize", [pairs], changes={"decode.beam": 4})
    ).project


def edit(project, old, new):
    text = project.parameters_file.read_text()
    assert old in text
    project.parameters_file.write_text(text.replace(old, new, 1))


def test_init_writes_every_parameter_with_a_comment(project):
    lines = project.parameters_file.read_text().splitlines()
    assert all("#" in line for line in lines if not line.endswith((":", "{}")))
    parameters = Parameters(project)
    assert parameters.written("main") == parameters.pipeline("main").values()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("beam:", "beem:", r"pipelines.main.decode.beem is not a parameter. Did you mean 'beam'"),
        ("beam:", "Beam:", r"Did you mean 'beam'"),
        ("decode:", "decoding:", r"pipelines.main.decoding .* Did you mean 'decode'"),
        ("beam: 4", "beam: 0", r"pipelines.main.decode.beam cannot be 0"),
        ("beam: 4", "beam: yes", r"decode.beam cannot be 'yes'"),
        ("beam: 4", "beam: true", r"decode.beam cannot be True"),
        ("test_share: 0.1", "test_share: 0,1", r"test_share cannot be '0,1'"),
        ("optimizer: muon", "optimizer: Adam", r"Did you mean 'adam'"),
        ("task: summarize", "task: summarise", r"Did you mean 'summarize'"),
        ("pipelines:", "pipeline:", r"Did you mean 'pipelines'"),
        ("  main:", "  a b:", r"cannot name a pipeline"),
        ("      beam:", "\tbeam:", r"params.yaml, line \d+"),
        ("      beam: 4", "      beam: 4\n      beam: 2", r"duplicate key"),
        ("folder: main", "folder: ../..", r"data.folder cannot be"),
    ],
)
def test_a_mistake_names_its_key(project, old, new, expected):
    edit(project, old, new)
    with pytest.raises(UserError, match=expected):
        apply_changes(project, [], {})


def test_a_file_saved_on_windows_reads_the_same(project):
    expected = Parameters(project).pipeline("main")
    text = project.parameters_file.read_text()
    project.parameters_file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Parameters(project).pipeline("main") == expected


def test_a_change_keeps_comments_and_all_else(project):
    edit(project, "pipelines:", "# Mine\npipelines:")
    before = project.parameters_file.read_text().splitlines()
    apply_changes(project, ["main"], parse_changes(["train.learning_rate=1e-4"]))
    after = project.parameters_file.read_text().splitlines()
    assert [new.split()[:2] for old, new in zip(before, after, strict=True) if old != new] == [
        ["learning_rate:", "0.0001"]
    ]


def test_another_model_gets_its_own_parameters(project):
    apply_changes(project, [], {"model": "textrank", "decode.sentences": 2})
    assert Parameters(project).written("main")["decode"] == {"sentences": 2, "words": None}


def test_a_named_file_is_copied_into_the_project(project, tmp_path):
    (tmp_path / "stop.txt").write_text("the\n")
    changes = {"model": "tfidf", "tokenize.stop_words": str(tmp_path / "stop.txt")}
    apply_changes(project, [], changes)
    assert Parameters(project).written("main")["tokenize"]["stop_words"] == "stop.txt"
    (tmp_path / "stop.txt").write_text("a\n")
    with pytest.raises(UserError, match="exists"):
        apply_changes(project, [], changes)
    assert (project.resources / "stop.txt").read_text() == "the\n"


def test_a_pipeline_can_share_anothers_data(project):
    add_pipeline(project, "lead", NewPipeline("summarize", [project.data / "main"], model="lead"))
    parameters = Parameters(project)
    assert parameters.pipeline("lead").data == parameters.pipeline("main").data
    assert [folder.name for folder in project.data.iterdir()] == ["main"]


def test_a_file_in_another_encoding_can_start_a_project(tmp_path):
    (tmp_path / "a.tsv").write_text("süß\tsweet\ngroß\tbig\n", encoding="utf-16")
    request = NewPipeline(
        "translate", [tmp_path / "a.tsv"], "1", "2", changes={"data.encoding": "utf-16"}
    )
    assert (
        Parameters(create_project(tmp_path / "p", request).project).pipeline("main").data.encoding
        == "utf-16"
    )


def test_values_on_the_command_line():
    typed = ["a=no", "b=1e-4", "c=null", "d=x: y", "e=#1", "f=a=b", "g=2020-01-01", "h=false"]
    assert list(parse_changes(typed).values()) == [
        *("no", 1e-4, None, "x: y", "#1", "a=b", "2020-01-01", False)
    ]
