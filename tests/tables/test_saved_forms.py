"""A file as people save it gives the clean file's result, whether it is small or large."""

import pytest

from tallystick.tables.formats import delimited
from tests.tables.folder import texts

HEADER = "day,shop,amount,units\n"
BODY = (
    "2024-01-05,Café Nord,1204.50,3\n2024-01-17,Süd,-98.75,12\n"
    "2024-02-20,Café Nord,1300000.25,7\n2024-03-02,Öst,15.00,1500\n"
)
CLEAN = HEADER + BODY
ROWS = [line.split(",") for line in BODY.splitlines()]


def with_column(at, cells, separator=","):
    rows = [[*row[:at], cell, *row[at + 1 :]] for row, cell in zip(ROWS, cells, strict=True)]
    lines = [separator.join(f'"{cell}"' for cell in row) for row in rows]
    return HEADER.replace(",", separator) + "\n".join(lines) + "\n"


def amounts(*cells, separator=","):
    return with_column(2, cells, separator)


def days(*cells):
    return with_column(0, cells)


FORMS = {
    "clean": CLEAN,
    "title": "Sales report\n\n" + CLEAN,
    "padded title": "Sales report,,,\n,,,\n" + CLEAN,
    "export details": "Account,12345\nExported,2024-03-31\nUser,ana\n" + CLEAN,
    "notes below": CLEAN + "\nSource: the till\n* provisional\n",
    "group names": "Where,,How much,\n" + CLEAN,
    "units row": HEADER + ",,EUR,pcs\n" + BODY,
    "repeated header": CLEAN.replace("2024-02-20", HEADER + "2024-02-20"),
    "blank rows": CLEAN.replace("\n2024", "\n\n2024") + "\n\n",
    "bare separators": CLEAN + ",,,\n,,,\n",
    "total": CLEAN + "Total,,1301121.00,1522\n",
    "total in Finnish": CLEAN + ",Kaikki,1301121.00,1522\n",
    "total on top": HEADER + ",All,1301121.00,1522\n" + BODY,
    "total and note": CLEAN + "\nTotal,,1301121.00,1522\n\nPrinted by the till\n",
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "spaces after": CLEAN.replace(",", ", "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "decomposed accents": CLEAN.replace("é", "e\u0301", 1),
    "decimal commas": amounts("1.204,50", "-98,75", "1.300.000,25", "15,00", separator=";"),
    "thousands": amounts("1,204.50", "-98.75", "1,300,000.25", "15.00"),
    "lakhs": amounts("1,204.50", "-98.75", "13,00,000.25", "15.00"),
    "apostrophes": amounts("1'204.50", "-98.75", "1’300’000.25", "15.–"),
    "spaces": amounts("1 204,50", "−98,75", "1\u202f300\xa0000,25", "15"),
    "dollars": amounts("$1,204.50", "-$98.75", "$ 1,300,000.25", "$15"),
    "euros after": amounts("1.204,50 €", "-98,75 €", "1.300.000,25 EUR", "15,- €"),
    "brackets": amounts("1,204.50 ", "(98.75)", "1,300,000.25", "15.00"),
    "trailing minus": amounts("1.204,50", "98,75-", "1.300.000,25", "15,00"),
    "debit marks": amounts("1,204.50 CR", "98.75 DR", "1,300,000.25 CR", "15.00 CR"),
    "percent": amounts("1204.50%", "-98.75%", "1300000.25 %", "15%"),
    "exponents": amounts("1.2045e3", "-9.875E+01", "1300000.25", "15"),
    "day first": days("05/01/2024", "17/01/2024", "20/02/2024", "02/03/2024"),
    "month first": days("1/5/24", "1/17/24", "2/20/24", "3/2/24"),
    "points": days("5.1.2024", "17.01.2024", "20. 2. 2024", "02.03.24"),
    "names": days("5 Jan 2024", "Jan 17, 2024", "20-FEB-24", "2. März 2024"),
    "digits": days("20240105", "20240117", "20240220", "20240302"),
}


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(delimited, "MAX_SMALL_BYTES", 0)


@pytest.mark.parametrize("form", FORMS)
def test_it_gives_the_clean_files_rows(tables, form, either_size):
    result = tables.write("a.csv", FORMS[form]).query("FROM 'a.csv'")
    assert (result.columns, texts(result), result.warnings) == (HEADER[:-1].split(","), ROWS, [])


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1252", "Bäckerei Müller"), ("cp1250", "Příjem na účet"), ("cp1251", "Иван Петров")],
)
def test_an_older_encoding_is_read_and_named(tables, encoding, name, either_size):
    result = tables.write("a.csv", f"name,n\n{name},4\n".encode(encoding)).query("FROM 'a.csv'")
    assert result.rows == [(name, 4)]
    assert result.notes == [
        f"a.csv: the text is not Unicode, and was read as Windows-{encoding[2:]}"
    ]


def test_a_rows_place_is_its_line(tables, either_size):
    tables.write("a.csv", 'Report\n\nname,n\na,1\n\n"two\nlines",5\nc,9\n')
    assert tables.rows("SELECT _file, _row, * FROM 'a.csv'") == [
        ["a.csv", "4", "a", "1"],
        ["a.csv", "6", "two\nlines", "5"],
        ["a.csv", "8", "c", "9"],
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["01234", "99501", "00007"], ["01234", "99501", "00007"]),
        (['="0042"', '="0007"'], ["0042", "0007"]),
        (["+4930123456", "+4420123456"], ["+4930123456", "+4420123456"]),
        (["12345678901234567890123", "1"], ["12345678901234567890123", "1"]),
        (["0.125", "1.250"], ["0.125", "1.250"]),
        (["1,5", "2,25"], ["1.50", "2.25"]),
        (["1", "NULL", "NA", "3"], ["1", "", "", "3"]),
        (["A-1", "7", "B-2", "8"], ["A-1", "7", "B-2", "8"]),
        (["true", "FALSE"], ["true", "false"]),
        (["1:05 PM", "12:30 AM"], ["13:05:00", "00:30:00"]),
        (["25:30:00", "00:10:00"], ["25:30:00", "00:10:00"]),
        (
            ["2024-01-31T23:30:00+02:00", "2024-02-01"],
            ["2024-01-31 23:30:00", "2024-02-01 00:00:00"],
        ),
    ],
)
def test_a_column_keeps_what_its_cells_say(tables, cells, expected, either_size):
    tables.write("a.csv", "x\n" + "\n".join(cells) + "\n")
    assert tables.rows("FROM 'a.csv'") == [[each] for each in expected]


@pytest.mark.parametrize(
    ("last", "query", "expected"),
    [
        ("0.005,x,2024-01-01,", "sum(n)", "60000.005"),
        ("007,x,2024-01-01,", "min(n)", "007"),
        ('"1,000",x,2024-01-01,', "sum(n)", "61000"),
        ("1,x,2024-01-01 10:30:00,", "max(day)", "2024-01-01 10:30:00"),
        ("1,x,2024-01-01,2.5", "sum(late)", "2.5"),
        ("1,Müller & Söhne Bäckerei,2024-01-01,", "min(name)", "Müller & Söhne Bäckerei"),
    ],
)
def test_a_columns_type_comes_from_all_its_rows(tables, last, query, expected):
    text = "n,name,day,late\n" + f"1,{'x' * 30},2024-01-01,\n" * 60_000 + last + "\n"
    assert len(text) > delimited.MAX_SMALL_BYTES
    assert (
        tables.write("a.csv", text.encode("cp1252")).value(f"SELECT {query} FROM 'a.csv'")
        == expected
    )


def test_groups_name_their_columns_where_the_lower_names_repeat(tables):
    tables.write("a.csv", ",Sales,,Costs,\nshop,Q1,Q2,Q1,Q2\nA,1,2,3,4\nB,5,6,7,9\n")
    assert tables.query("FROM 'a.csv'").columns == [
        "shop",
        "Sales Q1",
        "Sales Q2",
        "Costs Q1",
        "Costs Q2",
    ]


@pytest.mark.parametrize(
    ("text", "columns", "count"),
    [
        ("country,2022,2023\nA,10,25\nB,1999,7\n", ["country", "2022", "2023"], 2),
        ("A,10\nB,25\nC,7\n", ["column1", "column2"], 3),
        ("name,city\nAna,Lima\nBo,Oslo\n", ["name", "city"], 2),
        ("name,n\nAna,pending\nBo,2\nCy,5\n", ["name", "n"], 3),
        ("id,ID,,_row\n1,2,3,4\n", ["id", "ID_2", "column3", "_row_2"], 1),
        ("name,n\n", ["name", "n"], 0),
        ("name,n\nAna,4\nBo,\n", ["name", "n"], 2),
    ],
)
def test_the_header_is_found(tables, text, columns, count):
    result = tables.write("a.csv", text).query("FROM 'a.csv'")
    assert (result.columns, result.row_count) == (columns, count)


def test_a_text_that_runs_on_joins_its_transaction(tables):
    tables.write(
        "a.csv", "day,text,paid\n13/01/2024,CARD,5.00\n,Bakery,\n14/01/2024,ATM,20.00\n,Main St,\n"
    )
    assert tables.rows("SELECT text FROM 'a.csv'") == [["CARD Bakery"], ["ATM Main St"]]


def test_a_second_table_is_named_by_its_range(tables):
    tables.write("a.csv", "shop,n,m\nA,1,4\nB,5,3\n\nkind,cost\nrent,7\n")
    assert "and not 'a.csv#A5:B6'" in tables.query("FROM 'a.csv'").notes[0]
    assert tables.rows("FROM 'a.csv#A5:B6'") == [["rent", "7"]]


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        *(("125", odd) for odd in ("007", "0x1F", "1_000", "1e3", "9.9")),
        *(("125.50", odd) for odd in ("1_0.5", "12345e-3", "125.505", "9.999", "1.2.3")),
    ],
)
def test_a_late_odd_cell_is_read_alike_in_a_large_file(tables, monkeypatch, usual, odd):
    text = "name,n\n" + f"a,{usual}\n" * 60_000 + f"z,{odd}\n"

    def read(name):
        result = tables.write(name, text).query(f"SELECT n FROM '{name}' WHERE name = 'z'")
        return texts(result), len(result.warnings)

    small = read("a.csv")
    monkeypatch.setattr(delimited, "MAX_SMALL_BYTES", 0)
    assert read("b.csv") == small


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "city,n\nRome\t,1\nRome,2\nRome,4\n"),
        ("a.csv", 'city,n\n"Rome\n",1\nRome,2\nRome,4\n'),
        ("a.json", r'[{"city": "Rome\t", "n": 3}, {"city": "Rome\r\n", "n": 4}]'),
    ],
)
def test_a_tab_or_a_line_break_after_a_text_splits_no_group(tables, name, text, either_size):
    tables.write(name, text)
    assert tables.rows(f"SELECT city, sum(n) FROM '{name}' GROUP BY 1") == [["Rome", "7"]]


def test_the_rule_below_a_markdown_header_is_no_row(tables):
    tables.write("a.md", "| name | n |\n|---|---:|\n| Ana | 5 |\n| Bo | 7 |\n")
    assert tables.rows("FROM 'a.md'") == [["Ana", "5"], ["Bo", "7"]]
