import pytest
from support.command import textmill
from support.library import train_model, write_splits

TEXT = "Ships sail far. Bees make honey. Rain falls hard. Owls hunt mice."


def test_standard_input():
    result = textmill("summarize", "--method", "lead", "--sentences", 2, input=TEXT)
    assert result.stdout == "Ships sail far.\nBees make honey.\n"


def test_each_of_several_files_is_named(tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffÖl ist\r\nteuer.\r\n".encode())
    (tmp_path / "empty.txt").touch()
    result = textmill("summarize", "a.txt", "empty.txt", cwd=tmp_path)
    assert result.stdout == "==> a.txt <==\nÖl ist teuer.\n\n==> empty.txt <==\n"


def test_a_model_and_a_length_in_place_of_its_own(tmp_path):
    splits = write_splits(tmp_path, [(TEXT, "Ships")])
    folder, _ = train_model(tmp_path, "lead", "summarize", splits, decode={"words": 3})
    assert textmill("summarize", "--model", folder.path, input=TEXT).stdout == "Ships sail far.\n"
    longer = textmill("summarize", "--model", folder.path, "--sentences", 4, input=TEXT)
    assert len(longer.stdout.splitlines()) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["absent.txt"], "absent.txt"), (["--method", "tfdif"], "'tfidf'"), (["--words", 0], "words")],
)
def test_mistakes_exit_2(tmp_path, arguments, message):
    assert message in textmill("summarize", *arguments, cwd=tmp_path, input=TEXT, status=2).stderr
