"""Values that parse but may mean something else get a warning, and ordinary ones like them none."""

from datetime import date

import pytest

from tests.documents.making import make_xls, ods_of


def column(name, cells):
    return f"item,{name}\n" + "".join(f"x{at},{cell}\n" for at, cell in enumerate(cells.split()))


@pytest.mark.parametrize(
    ("name", "cells", "cause"),
    [
        ("Barcode", "4.00638E+12 5.01234E+12 96385074", "without its last digits"),
        ("order_id", "4.01E+12 5.01E+12", "without its last digits"),
        ("GDP", "2.14332E+13 351432000", ""),
        ("number_of_shares", "1.5E+11 2000000", ""),
        ("cells", "4.50E+12 5.10E+12", ""),
        ("flux", "4.00638E+12 5.01234E+09", ""),
        ("temp", "3.5 -9999 -12.5", "code for a missing one"),
        ("rain", "3.5 -999.9 120.5", "code for a missing one"),
        ("Withdrawal", "-999.00 -12.50 -30.10", ""),
        ("change", "35 -999 850", ""),
        ("Amount", "35 -999 12", ""),
        ("sold", "24-01-15 24-02-03 24-02-27", "may start with the year"),
        ("sold", "25/11/23 25/12/23 25/01/24", ""),
        ("sold", "31/12/05 31/12/15 31/12/24", ""),
        ("born", "24/01/85 25/02/03", ""),
    ],
)
def test_a_column_is_in_doubt_only_with_a_cause(tables, name, cells, cause):
    tables.write("a.csv", column(name, cells))
    warnings = tables.query(f"SELECT min({name}) FROM 'a.csv'").warnings
    assert [cause in each for each in warnings] == [True] * bool(cause)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(temp) FROM 'a.csv' WHERE temp >= 0",
        "SELECT sum(nullif(temp, -9999)) FROM 'a.csv'",
        "SELECT sum(temp) FILTER (temp > -999) FROM 'a.csv'",
    ],
)
def test_a_query_that_leaves_out_the_code_for_missing_needs_no_warning(tables, sql):
    tables.write("a.csv", column("temp", "3.5 4.5" + " -9999" * 3000))
    assert tables.value(sql) == "8.0"


@pytest.mark.parametrize(
    ("cells", "is_doubtful"),
    [
        ([date(2024, 5, 1), date(2024, 9, 1), "15/01/2024"], True),
        ([date(2024, 1, 5), date(2024, 1, 19), "25/01/2024"], False),
        ([date(2024, 1, 1), date(2024, 2, 1), date(2024, 3, 1), "15/04/2024"], False),
        ([date(2024, 6, 3), date(2024, 6, 11), "13/06/2024"], False),
    ],
)
def test_dates_that_a_spreadsheet_may_have_swapped_are_in_doubt(tables, cells, is_doubtful):
    tables.workbook("a.xlsx", S=[["item", "sold"], *(["x", cell] for cell in cells)])
    warnings = tables.query("SELECT max(sold) FROM 'a.xlsx'").warnings
    assert ["swapped" in each for each in warnings] == [True] * is_doubtful


def test_24_00_is_the_end_of_its_day(tables):
    tables.write("a.csv", "at,n\n31.01.2024 23:00,1\n31.01.2024 24:00,2\n")
    assert tables.value("SELECT max(\"at\") FROM 'a.csv'") == "2024-02-01 00:00:00"


def test_a_typographic_hyphen_is_a_minus(tables):
    tables.write("a.csv", column("n", "\u20105 \u20117 20"))
    assert tables.value("SELECT sum(n) FROM 'a.csv'") == "8"


@pytest.mark.parametrize(
    ("last", "is_doubtful"),
    [("Record count:,3", True), ("Di,3", False), ("Items:,8", False), ("Records,3", False)],
)
def test_a_footer_that_counts_the_rows_is_in_doubt(tables, last, is_doubtful):
    tables.write("a.csv", f"name,n\nAna,5.50\nBo,7.25\nCy,9.00\n{last}\n")
    warnings = tables.query("SELECT sum(n) FROM 'a.csv'").warnings
    assert ["counts them" in each for each in warnings] == [True] * is_doubtful


def test_json_that_is_keyed_by_row_says_that_it_is_one_row(tables):
    tables.write("a.json", '{"u1": {"n": 5}, "u2": {"n": 7}}')
    result = tables.query("SELECT u1.n FROM 'a.json'")
    assert ("read as one row" in result.notes[-1], result.warnings) == (True, [])


def write_hours(tables, rows):
    """The same sheet in three formats, with its hours shown as times of day."""

    def as_clock(book):
        for cell in book["S"]["B"]:
            cell.number_format = "h:mm"

    cell = "<table:table-cell office:value-type={}><text:p>{}</text:p></table:table-cell>"
    text, time = '"string"', '"time" office:time-value="PT{}H00M00S"'
    ods = [cell.format(text, "who") + cell.format(text, "hours")]
    ods += [cell.format(text, a) + cell.format(time.format(b), f"{b % 24}:00") for a, b in rows]
    days = [["who", "hours"], *([who, hours / 24] for who, hours in rows)]
    tables.workbook("a.xlsx", as_clock, S=days).write("a.xls", make_xls(days, ["@", "h:mm"]))
    tables.write("a.ods", ods_of([(1, each) for each in ods]))


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.ods"])
def test_48_hours_that_are_shown_as_a_time_of_day_are_in_doubt_unless_a_total(tables, name):
    sql = f"SELECT sum(epoch(hours))::INTEGER // 3600 FROM '{name}'"
    write_hours(tables, [("Ana", 20), ("Bo", 22), ("Cy", 11), ("Total", 53)])
    assert tables.value(sql) == "53"
    write_hours(tables, [("Ana", 6), ("Bo", 192), ("Cy", 9)])
    result = tables.query(sql)
    assert result.rows == [(207,)]
    assert ["48 hours or more in B3" in each for each in result.warnings] == [True]
    assert tables.value(f"{sql} WHERE who <> 'Bo'") == "15"


@pytest.mark.parametrize(
    ("codes", "is_doubtful"),
    [
        (['""0.00" Dr"', '""0.00" Cr"'], True),
        (['0.00 "Dr";0.00 "Cr"', '0.00 "Cr";0.00 "Dr"'], False),
        (['0.00" Cr"', "General"], False),
    ],
)
def test_debits_and_credits_that_only_a_format_marks_are_in_doubt(tables, codes, is_doubtful):
    def with_formats(book):
        book["S"]["B2"].number_format, book["S"]["B3"].number_format = codes

    tables.workbook("a.xlsx", with_formats, S=[["who", "n"], ["Ana", 100], ["Bo", 30]])
    warnings = tables.query("SELECT sum(n) FROM 'a.xlsx'").warnings
    assert ["Dr and Cr" in each for each in warnings] == [True] * is_doubtful


def test_a_credit_with_its_own_sign_needs_no_warning(tables):
    def with_formats(book):
        book["S"]["B2"].number_format, book["S"]["B3"].number_format = '0" Dr"', '0" Cr"'

    tables.workbook("a.xlsx", with_formats, S=[["who", "n"], ["Ana", 100], ["Bo", -30]])
    assert tables.value("SELECT sum(n) FROM 'a.xlsx'") == "70"


def test_a_grade_of_pluses_is_no_rule_between_rows(tables):
    tables.write("a.csv", "id,grade\n1,+\n,+++\n2,++\n")
    assert tables.value("SELECT count(grade) FROM 'a.csv'") == "3"
