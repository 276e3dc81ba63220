import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmill.errors import UserError

NAMES = {"source": "Text", "target": "Summary"}
PAIRS = [("Süß, aber teuer.", "Süß"), ("Guter Tee.", "Gut")]


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffText;Summary\r\nSüß, aber teuer.;Süß\r\n;\r\nGuter Tee.;Gut\r\n",
        'Text,Summary\r"Süß, aber teuer.",Süß\rGuter Tee.,Gut\r',
        'Text,Summary\r\r\n"Süß, aber teuer.",Süß\r\r\nGuter Tee.,Gut\r\r\n',
        "sep=|\nText|Summary\nSüß, aber teuer.|Süß\nGuter Tee.|Gut",
        "Text\tSummary\nSüß, aber teuer.\tSüß\nGuter Tee.\tGut",
        ' TEXT , summary ,,\n "Süß, aber teuer.", Süß,,\n\nGuter Tee. , Gut\n',
        'Tea, March\n\nMade by,export\n,Summary,Text\n0,Süß,"Süß, aber teuer."\n1,Gut,Guter Tee.',
    ],
)
def test_the_forms_in_which_a_table_is_saved(read, text):
    table = read({"a.csv": text}, **NAMES)
    assert (table.pairs, table.faults) == (PAIRS, {})


def test_a_line_break_in_a_cell_stays_in_its_row(read):
    table = read({"a.csv": 'Text,Summary\r\n"Late.\r\nFine.",Slow\r\n"A ""b"".",\r\n'}, **NAMES)
    assert table.pairs == [("Late.\nFine.", "Slow")]
    assert table.faults == {4: "the target is blank"}


def test_every_cell_is_text(read):
    pairs = [("null", "zero"), ("Keine", "None"), ("Na", "NA"), ("nan", "nan"), ("007", "1e3")]
    assert read({"a.tsv": written([("de", "en"), *pairs], delimiter="\t")}).pairs == pairs


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Komm her, sagte sie.', '"Come here, she said.'), ('Ein 12" Rohr.', 'A 12" pipe.')],
        [('"Ja."', '"Yes."'), ('"Schau!" sagte sie.', '"Look," she said.')],
        [("Es regnet.", "It rains."), ('"Hallo."', '"Hello."')],
        [("Ja, gut.", "Yes, good."), ('"Hallo, du."', '"Hello, you."')],
        [('"Ich ging.', "I went."), ("Es regnet.", "It rains."), ('Nach Hause."', "Home.")],
        [('"Ich ging.', 'I went."'), ("Es regnet.", "It rains.")],
    ],
)
def test_quotes_that_were_typed_in_a_tsv_stay(read, pairs):
    text = "".join(f"{one}\t{other}\n" for one, other in [("de", "en"), *pairs])
    assert read({"a.tsv": text}).pairs == pairs


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("last", ['Ein 12" Rohr.', "Zwei\nZeilen.", "Ein\tTab.", "Nichts."])
def test_quotes_that_a_program_added_to_a_tsv_go(read, quoting, last):
    pairs = [("Es regnet.", "It rains.")] * 600 + [(last, "Last.")]
    text = written([("de", "en"), *pairs], delimiter="\t", quoting=quoting)
    assert read({"a.tsv": text}).pairs == pairs


def test_excel_wraps_tsv_cells_that_hold_a_comma(read):
    files = {"a.tsv": 'Text\tSummary\n"Süß, aber teuer."\tSüß\nGuter Tee.\tGut\n'}
    assert read(files).pairs == PAIRS
    assert read(files, quotes=False).pairs[0][0] == '"Süß, aber teuer."'


def test_a_broken_csv_row_costs_only_itself(read):
    text = 'Text,Summary\n"Open,x\nOne.,a\nYes, but,b\nShort\n"Two, too.",c\nText,Summary\n"End,d'
    table = read({"a.csv": text}, **NAMES)
    assert table.pairs == [("One.", "a"), ("Two, too.", "c")]
    starts = {line: fault[:9] for line, fault in table.faults.items()}
    assert starts == {
        2: "a quote i",
        4: "too many ",
        5: "too few c",
        7: "a header,",
        8: "a quote i",
    }


def test_one_column_is_not_divided_at_a_stray_separator(read):
    texts = ["One; two.", *(f"Row {n}." for n in range(5))]
    table = read({"a.csv": "\n".join(["text", *texts])}, "embed")
    assert [source for source, _ in table.pairs] == texts


def test_prose_is_not_taken_for_a_table(read):
    with pytest.raises(UserError, match=r"a\.txt is not a table"):
        read({"a.txt": "Well, yes.\nNo, thanks.\n"})


CELLS = st.text(st.sampled_from(list("ab ,;|\t\n\"'\\é字\u2028")), max_size=8).map("x{}x".format)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;|\t"))
def test_a_written_table_is_read_back(read, pairs, separator):
    text = written([("Text", "Summary"), *pairs], delimiter=separator)
    assert read({"a.csv": text}, **NAMES).pairs == pairs
