import pytest

from textmill.errors import UserError

BODY = "Hi.\tHallo!\nRun!\tLauf!\nI see.\tAha.\n"
PAIRS = [("Hallo!", "Hi."), ("Lauf!", "Run!"), ("Aha.", "I see.")]


@pytest.mark.parametrize(
    "top",
    [
        "",
        "en\tde\n",
        "English\tGerman\n",
        "sentence1\tsentence2\n",
        "mine_a\tmine_b\n",
        "Vorlage\tÜbersetzung\n",
        "Phrases for March\n\nen\tde\n",
    ],
)
def test_numbered_columns_with_or_without_a_header(read, top):
    table = read({"deu.txt": top + BODY}, source=2, target=1)
    assert (table.pairs, table.faults) == (PAIRS, {})


def test_a_list_of_words_keeps_its_first_row(read):
    assert read({"a.tsv": "Hund\tdog\nKatze\tcat\n"}).pairs == [("Hund", "dog"), ("Katze", "cat")]


def test_a_column_of_numbers_shows_a_header(read):
    assert read({"a.csv": "Nr,Wort,Word\n1,Hund,dog\n"}, source=2, target=3).pairs == [
        ("Hund", "dog")
    ]


def test_a_first_row_that_could_be_either_is_asked_about(read):
    files = {"a.tsv": "Hello\tServus\n" + BODY}
    with pytest.raises(UserError, match=r"a\.tsv, line 1: is 'Hello \| Servus' a header or a row"):
        read(files, source=2, target=1)
    assert read(files, source=2, target=1, header=True).pairs == PAIRS
    assert read(files, source=2, target=1, header=False).pairs == [("Servus", "Hello"), *PAIRS]


def test_a_header_that_turns_up_in_headerless_data_is_rejected(read):
    table = read({"a.tsv": "en\tde\n" + BODY}, source=2, target=1, header=False)
    assert (table.pairs, table.faults) == (PAIRS, {1: "a header, not data"})


@pytest.mark.parametrize(
    ("header", "columns"),
    [("Summary\tText", {}), ("en\tde", {"source": "de"}), ("en\tde", {"target": 1})],
)
def test_two_columns_need_not_both_be_named(read, header, columns):
    assert read({"a.tsv": f"{header}\n{BODY}"}, **columns).pairs == PAIRS


def test_files_with_their_columns_in_another_order(read):
    files = {"a.csv": "de,en\nJa.,Yes.\n", "b.csv": "en,de\nNo.,Nein.\n"}
    assert read(files, source="de", target="en").pairs == [("Ja.", "Yes."), ("Nein.", "No.")]
    with pytest.raises(UserError, match=r"b\.csv has its columns in another order than a\.csv"):
        read(files, source=1, target=2)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"source": "Txt", "target": "Summary"}, "no column 'Txt'.*Did you mean 'Text'"),
        ({"source": 2, "target": 9}, "no column 9: it has 5 columns"),
        ({}, "'Id', 'Text', 'Summary'.*--source and --target"),
        ({"source": "Text", "target": 2}, "are one column"),
        ({"source": "Text", "target": "Note"}, "2 columns called 'Note'"),
    ],
)
def test_a_wrong_choice_of_columns(read, columns, message):
    with pytest.raises(UserError, match=message):
        read({"a.csv": "Id,Text,Summary,Note,Note\n1,Good tea.,Good,a,b\n"}, **columns)
