"""Quotes, encodings, numbers and dates."""

import csv
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from milcam.errors import InputError
from milcam.io.files import read_table, write_table
from milcam.sheets.dates import read_dates
from milcam.sheets.reading import read_sheet


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    sheet = tmp_path_factory.mktemp("cells") / "sheet.csv"

    def read(text, encoding="utf-8"):
        sheet.write_bytes(text.encode(encoding))
        return read_sheet(sheet, ("a", "b"))

    return read


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "notes",
    [
        ('"old', "dry", "wet"),
        ("dry", "wet", '"old'),
        ('"', '"', "wet"),
        ('"old', "dry", '5"'),
        ('"old" root', "", '5"'),
    ],
)
def test_a_stray_quote_swallows_nothing(rows, separator, place, notes):
    table = [["a", "b"], ["1", "2"], ["3", "4"], ["5", "6"]]
    for cells, note in zip(table, ("note", *notes), strict=True):
        cells.insert(place, note)
    found = rows("\n".join(map(separator.join, table)))
    assert [(row.line, list(row.cells.values())) for row in found] == list(enumerate(table[1:], start=2))


def test_a_stray_quote_in_a_short_row_swallows_nothing(rows):
    found = rows('a\tnote\tb\tc\n1\t"old\n2\t5"\t3\t4\n')
    assert [row.cells["note"] for row in found] == ['"old', '5"']


NOTES = st.lists(st.sampled_from(["dry", ", ", "; ", '"', "\n", "5", " ", "é"])).map("".join)


@given(st.lists(NOTES, min_size=1), st.sampled_from("\t,;"), st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
def test_notes_that_a_spreadsheet_quoted_come_back(rows, notes, separator, quoting):
    table = [["a", "b", "note"], *([1, 2, note] for note in notes)]
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(table)
    assert [row.cells["note"] for row in rows(text.getvalue())] == [note.strip() for note in notes]


def test_rs_escaped_quotes_and_short_rows(rows):
    assert rows('"a" "b"\n"1" "the \\"old\\" root" 2\n')[0].cells == {"a": 'the "old" root', "b": "2"}
    assert rows("a,b,c\n1\n1,2,3\n")[0].cells == {"a": "1", "b": "", "c": ""}
    with pytest.raises(InputError, match="row 2: fewer cells"):
        rows("a b c\n1  3\n")
    with pytest.raises(InputError, match="row 2: more cells"):
        rows("a,b\n1,2,5\n2,3,5\n")


@given(st.text(st.characters(min_codepoint=0xA1, categories=["L", "S", "P", "N"]), min_size=1, max_size=4))
def test_utf8_is_never_taken_for_another_encoding(rows, note):
    assert rows(f"a,b\nTube {note}2,x\n")[0].cells["a"] == f"Tube {note}2"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("note", ["5 µm", "½ °C ± ×", "“é”", "Größe"])
def test_each_encoding_gives_the_same_letters(rows, note, encoding):
    assert rows(f"a;b\n{note};x\n", encoding)[0].cells["a"] == note


def test_a_workbooks_merged_cells_and_further_pages(tmp_path):
    book = openpyxl.Workbook()
    for cells in (["a", "b"], [7, 1], [None, 2]):
        book.active.append(cells)
    book.active.merge_cells("A2:A3")
    second = book.copy_worksheet(book.active)
    book.save(tmp_path / "sheet.xlsx")
    with pytest.raises(InputError, match="several pages"):
        read_sheet(tmp_path / "sheet.xlsx", ("a", "b"))
    second.sheet_state = "hidden"
    book.save(tmp_path / "sheet.xlsx")
    assert [row.text("a") for row in read_sheet(tmp_path / "sheet.xlsx", ("a", "b"))] == ["7", "7"]


def column(separator, cells):
    """The other column suggests every reading, and must have no say."""
    other = "0.5" if separator == ";" else "1,2"
    return f"a{separator}b\n" + "".join(f'"{cell}"{separator}"{other}"\n' for cell in cells.split("|"))


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        ("\t", "12.345", 12.345),
        (",", "12.345|4", 12.345),
        (";", "12,345", 12.345),
        (";", "12.345|0.5", 12.345),
        (",", "12,345|0,5", 12.345),
        (",", "1,020|1,250.5", 1020),
        (";", "1.020|1.250.000", 1020),
        (";", "1.250,25", 1250.25),
        (";", "1\xa0250,25", 1250.25),
        (";", "−0,025", -0.025),
        (",", "1,020", None),
        (";", "1.020", None),
        ("\t", "12.345|13,5", None),
        ("\t", "12,345|13.5", None),
    ],
)
def test_a_mark_in_a_number_is_read_as_its_own_column_shows(rows, separator, cells, expected):
    row = rows(column(separator, cells))[0]
    if expected is None:
        with pytest.raises(InputError, match=r"row 2: .* decimal or thousands"):
            row.number("a")
    else:
        assert row.number("a") == expected


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (",", "3.000|4.000", 3),
        (";", "3,000|4,000", 3),
        (";", "3.000|0.000", 3),
        (",", "003|4.0", 3),
        (",", "1,020|7", 1020),
        (",", "3E+00|1.2E+01", 3),
        (";", "1.000|1.020", 1000),
        ("\t", "1.000|500", None),
        (",", "3,000", None),
    ],
)
def test_a_count_with_three_decimals_is_not_thousands(rows, separator, cells, expected):
    row = rows(column(separator, cells))[0]
    if expected is None:
        with pytest.raises(InputError, match=r"decimal or thousands. Write (\d) or \1[0]{3}"):
            row.identifier("a")
    else:
        assert (row.whole_number("a"), row.identifier("a")) == (expected, str(expected))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("05.07.2024|30.06.2024", "2024-07-05"),
        ("5/7/24|6/30/24", "2024-05-07"),
        ("15.06.24|29.06.24", "2024-06-15"),
        ("15/06/24", "2024-06-15"),
        ("24-07-14|24-06-45|x", "not a date"),
        ("19-07-14|19-06-13", "2014-07-19 or 2019-07-14"),
        ("19/07/14|19/06/13", "2014-07-19 or 2019-07-14"),
        ("05.07.2024|06/30/2024", "2024-07-05 or 2024-05-07"),
        ("05/07/2024|06/30/2024|30/06/2024", "2024-07-05 or 2024-05-07"),
        ("Friday, Sept 6th, 2024 14:00", "2024-09-06"),
        ("6-Sep-24", "2024-09-06"),
        ("45541.6", "2024-09-06"),
    ],
)
def test_a_date_follows_only_those_of_its_own_spelling(rows, cells, expected):
    dated = rows("a\tb\tdate\n" + "".join(f"1\t2\t{cell}\n" for cell in cells.split("|")))
    if " " in expected:
        with pytest.raises(InputError, match=expected):
            read_dates(dated)
    else:
        assert read_dates(dated)[0] == expected


@given(st.floats(-1e12, 1e12), st.integers(0, 10**12))
def test_written_numbers_keep_their_digits(tmp_path_factory, value, area):
    path = tmp_path_factory.getbasetemp() / "digits.tsv"
    write_table(path, [{"value": value, "area": float(area), "none": np.float32("nan")}])
    (row,) = read_table(path)
    assert abs(float(row["value"]) - value) <= min(1e-3, 1e-5 * abs(value))
    assert (row["area"], row["none"]) == (str(area), "")
