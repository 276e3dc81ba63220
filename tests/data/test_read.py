import datetime
import gzip
import io
import itertools
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.data.files import files_in
from textmill.data.settings import DataSettings
from textmill.errors import UserError
from textmill.text.clean import SENTENCE_END

PAIRS = [("Grüß Gott!", "Hello!"), ("007", "None")]
RECORDS = [{"id": 1, "en": en, "de": de} for de, en in PAIRS]
NAMES = {"source": "de", "target": "en"}
TSV = "de\ten\n" + "".join(f"{de}\t{en}\n" for de, en in PAIRS)


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def parquet(records):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), stream)
    return stream.getvalue()


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


FORMATS = {
    "a.TSV": TSV.encode(),
    "a.jsonl": json_lines(RECORDS).encode(),
    "a.json": json.dumps(RECORDS, indent=2).encode(),
    "a.parquet": parquet(RECORDS),
    "a.xlsx": workbook(Data=[["Phrases"], [], ["de", "en"], *PAIRS]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_plain_gzipped_and_zipped(read, name):
    data = FORMATS[name]
    files = {name: data, f"{name}.gz": gzip.compress(data), "b.zip": zipped({f"in/{name}": data})}
    assert read(files, **NAMES).pairs == PAIRS * 3


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.tsv.gz", gzip.compress(TSV.encode())[:-12]),
        ("a.tsv.gz", TSV),
        ("a.zip", TSV),
        ("a.xlsx", TSV),
        ("a.xlsx", zipped({"a": "b"})),
        ("a.parquet", FORMATS["a.parquet"][:-20]),
    ],
    ids=["cut gzip", "no gzip", "no zip", "no xlsx", "other zip", "cut parquet"],
)
def test_a_damaged_file_is_named(read, name, data):
    with pytest.raises(UserError, match=f"{name} is damaged"):
        read({name: data}, **NAMES)


@pytest.mark.parametrize("name", ["a.txt.gz", "a.zip"])
def test_an_archive_that_unpacks_too_far_is_refused(read, name):
    data = (b" " * 2**20 + b"\n") * 70
    packed = zipped({"a.txt": data}) if name == "a.zip" else gzip.compress(data, 1)
    with pytest.raises(UserError, match="unpacks to over the limit of 100 times"):
        read({name: packed}, "embed", max_unpack_ratio=100)


def test_a_gzip_file_over_the_limit_is_refused_before_its_rows_are_read(folder_of):
    packed = gzip.compress(b"word\n" * 2**18) * 60
    lines = files_in(folder_of({"a.txt.gz": packed}))[0].lines(DataSettings())
    with pytest.raises(UserError, match="unpacks to over the limit"):
        list(itertools.islice(lines, 2**18))


def test_a_small_gzip_file_may_pack_very_well(read):
    text = "".join(f"{n}{' word' * 2000}\n" for n in range(500))
    pairs = read({"a.txt.gz": gzip.compress(text.encode())}, "embed").pairs
    assert [source for source, _ in pairs] == text.splitlines()


def test_another_encoding(read):
    files = {"a.tsv": TSV.encode("cp1252")}
    assert read(files, encoding="cp1252").pairs == PAIRS
    with pytest.raises(UserError, match=r"a\.tsv, line 2: this is not utf-8"):
        read(files)


@pytest.mark.parametrize("write", [json_lines, parquet])
def test_lists_are_sentences_and_references(read, write):
    name = "a.jsonl" if write is json_lines else "a.parquet"
    records = [{"paper": {"source": ["One.", " ", "Two."]}, "target": ["A.", "B."]}]
    source = f"One.{SENTENCE_END}Two.{SENTENCE_END}"
    table = read({name: write(records)}, source="paper.source", target="target")
    assert table.pairs == [(source, "A."), (source, "B.")]


def test_bad_json_lines_are_rejected_one_by_one(read):
    lines = [
        '{"de": 1.50, "en": "x"}',
        "",
        '{"de": "cut',
        '{"de": NaN, "en": "x"}',
        '{"de": "x"}',
        '{"de": "\\ud83d x", "en": "x"}',
        '{"de": [["x"]], "en": "x"}',
        "[" * 5000,
    ]
    table = read({"a.jsonl": "\n".join(lines)}, **NAMES)
    assert table.pairs == [("1.50", "x")]
    assert list(table.faults) == [3, 4, 5, 6, 7, 8]


TEXTS = st.text().map("x{}x".format)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_written_records_are_read_back(read, pairs):
    records = [{"de": de, "en": en} for de, en in pairs]
    files = {"a.jsonl": json_lines(records), "b.parquet": parquet(records)}
    assert read(files, **NAMES).pairs == pairs * 2


def test_a_workbook_gives_cells_as_typed_and_names_the_sheets_it_leaves(read):
    rows = [["de", "en"], [12, 0.1 + 0.2], [True, datetime.date(2024, 1, 2)], ["x", "#N/A"]]
    data = workbook(Notes=[["Made in March."]], One=rows, Two=[["de", "en"], *PAIRS])
    table = read({"a.xlsx": data}, **NAMES)
    assert table.pairs == [("12", "0.3"), ("TRUE", "2024-01-02"), *PAIRS]
    assert table.faults == {4: "the target is blank"}
    assert list(table.not_read) == ["a.xlsx, sheet Notes"]


def test_stray_files_do_no_harm_and_others_are_named(read, caplog):
    stray = [".DS_Store", "a.tsv~", "a.tsv.bak", "~$a.xlsx", "Thumbs.db", ".git/x.csv", "#a.tsv#"]
    other = {
        "README.md": "de\ten\nRead\tme\n",
        "empty.csv": "",
        "meta.json": '{\n"made": "today"\n}',
        "model.bin": b"\0\x01\xff",
        "notes.md": "Süß, nicht?".encode("cp1252"),
        "notes.txt": "Exported on Monday, by the script.",
        "old.xls": b"\xd0\xcf",
    }
    table = read({"a.tsv": TSV, **dict.fromkeys(stray, b"\0\xff"), **other}, **NAMES)
    assert table.pairs == PAIRS
    assert list(table.not_read) == list(other)
    assert all(name in caplog.text for name in other)


def test_a_table_without_the_columns_stops_the_run(read):
    with pytest.raises(UserError, match=r"b\.csv has no column 'de'"):
        read({"a.tsv": TSV, "b.csv": "fr,en\nOui.,Yes.\n"}, **NAMES)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no data"),
        ({"test/a.tsv": TSV}, "no data to train on"),
        ({"a.csv": ""}, "a.csv is empty"),
        ({"a.tsv": TSV, "test/a.tsv": "de\ten\n"}, "test/a.tsv is empty"),
    ],
)
def test_empty_data(read, files, message):
    with pytest.raises(UserError, match=message):
        read(files, **NAMES)


def test_given_splits_come_first(read):
    names = ["a.tsv", "2024/test.tsv", "valid/a.tsv", "Test/more/a.tsv"]
    splits = read(dict.fromkeys(names, TSV)).splits
    assert splits[::2] == ["test", "valid", "train", "train"]


def test_plain_text_is_a_row_a_line(read):
    table = read({"a.txt": "one,\ttwo\n\n  \nthree\n", "logo.bin": b"\0\xff"}, "embed")
    assert (table.pairs, table.faults) == ([("one,\ttwo", ""), ("three", "")], {})


def test_a_corpus_on_one_line_comes_in_pieces_of_whole_words(read):
    words = [f"w{n}" for n in range(200_000)]
    table = read({"text8": " ".join(words)}, "embed")
    assert len(table.pairs) > 100
    assert [word for source, _ in table.pairs for word in source.split()] == words
    unspaced = read({"a.txt": "字" * 25_000}, "embed", max_characters=20_000)
    assert [len(source) for source, _ in unspaced.pairs] == [10_000, 10_000, 5_000]
