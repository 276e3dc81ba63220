import gzip

import pytest

from textmill.data.inputs import describe_inputs
from textmill.errors import UserError

DE_EN = {"parallel": True, "source": "de", "target": "en"}


def test_only_line_ends_part_pairs_and_a_blank_side_rejects_both(read):
    files = {"a.de": "Eins.\nZwei\u2028Teile.\n\nVier\rmal.\n\n", "a.en": "1.\r\n2.\r\n3.\r\n4."}
    table = read(files, **DE_EN)
    assert table.pairs == [("Eins.", "1."), ("Zwei\u2028Teile.", "2."), ("Vier\rmal.", "4.")]
    assert table.faults == {3: "the source is blank"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.de": "a\nb\nc\n", "a.en": "a\nb\n"}, "a.de has 3 lines and a.en has 2"),
        ({"a.de": "a\rb\r", "a.en": "a\rb\r"}, "CR alone"),
        ({"a.de": "a", "a.en": "a", "b.en": "b"}, "b.en has no partner b.de"),
    ],
)
def test_files_that_cannot_be_aligned(read, files, message):
    with pytest.raises(UserError, match=message):
        read(files, **DE_EN)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("a.de,a.en", "valid/val.de,valid/val.en"),
        ("z.en,z.de", "b.en,b.de"),
        ("train.de.gz,train.en.gz", "b.de,b.en.gz"),
        ("news.de-en.de,news.de-en.en", "more.de-en.de,more.de-en.en"),
        ("source.txt,target.txt", "source2.txt,target2.txt"),
        ("train_src.txt,train_tgt.txt", "test/src.txt,test/tgt.txt"),
        ("foo.de,bar.en", "2/foo.de,2/bar.en"),
        ("a.txt,a.en.txt", "2/a.txt,2/a.en.txt"),
    ],
)
def test_later_files_pair_up_like_the_first(read, folder_of, first, later):
    files = {"notes.txt": b"Hello."}
    for names in (first, later):
        for name, text in zip(names.split(","), (b"Ja.", b"Yes."), strict=True):
            files[name] = gzip.compress(text) if name.endswith(".gz") else text
    folder = folder_of(files)
    settings = describe_inputs([folder / n for n in first.split(",")], "translate", None, None)
    table = read(files, **settings)
    assert table.pairs == [("Ja.", "Yes.")] * 2
    assert list(table.not_read) == ["notes.txt"]
