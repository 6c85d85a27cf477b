"""What only a cell's style shows: a sign, a scale or a line through it."""

import pytest
from openpyxl.styles import Font

from tallystick.documents.text import read_passages
from tests.documents.making import make_xls, ods_of
from tests.tables.folder import texts

ROWS = [["item", "was", "cost"], ["tea", 9, 1200], ["bun", 17, 45300], ["ale", 4, -7800]]
SUM = "SELECT sum(cost) FROM 'a.xlsx'"


def styled(tables, cells, **style):
    def change(book):
        for cell in cells.split():
            for name, value in style.items():
                setattr(book["S"][cell], name, value)

    return tables.workbook("a.xlsx", change, S=ROWS)


def passage(tables, row):
    with (tables.folder / "a.xlsx").open("rb") as file:
        return list(read_passages(file, "a.xlsx"))[row].text


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("-0.00", "C2 and C3 as negative"),
        ('"-"#,##0', "C2 and C3 as negative"),
        ("(#,##0)", "C2 and C3 as negative"),
        (r'[Red]\-"$"#,##0.00', "C2 and C3 as negative"),
        ("0.00-", "C2 and C3 as negative"),
        ("#,##0;#,##0", "C4 as positive"),
    ],
)
def test_a_format_that_shows_another_figure_gets_a_warning(tables, code, shown):
    result = styled(tables, "C2 C3 C4", number_format=code).query(SUM)
    assert texts(result) == [["38700"]]
    assert [f"shows {shown}." in each for each in result.warnings] == [True]
    assert tables.value("SELECT sum(was) FROM 'a.xlsx'") == "30"


@pytest.mark.parametrize(
    "code",
    [
        "#,##0_);(#,##0)",
        "#,##0;[Red]#,##0",
        r'_-* #,##0.00_-;\-* #,##0.00_-;_-* "-"??_-;_-@_-',
        "[$€-407] #,##0.00",
        "[$-409]0",
        '0".-"',
        '#,##0.00"/-"',
        '"INV-"0',
        '"+/-"0',
        "(000) 000-0000",
        "(0)",
        "(0.000)",
        '0 "(net)"',
        '0", each"',
        '0 "Dr";0 "Cr"',
        "0.00E-00",
        r"[>=100000]##\,##\,##0;##,##0",
    ],
)
def test_an_ordinary_format_gets_no_warning(tables, code):
    assert styled(tables, "C2 C3 C4", number_format=code).value(SUM) == "38700"


@pytest.mark.parametrize(
    ("code", "scale"), [('#,##0,"k"', "a thousand"), ("0.0,,_);(0.0,,)", "a million")]
)
def test_a_format_that_only_abbreviates_gets_a_note(tables, code, scale):
    assert styled(tables, "C2 C3 C4", number_format=code).value(SUM) == "38700"
    assert f"shows C2, C3 and C4 divided by {scale}." in tables.query(SUM).notes[0]


def test_an_xls_format_that_adds_a_minus_gets_a_warning(tables):
    tables.write("a.xls", make_xls(ROWS, ["General", "0", "-0"]))
    assert "C2 and C3 as negative" in tables.warning("SELECT sum(cost) FROM 'a.xls'")


@pytest.mark.parametrize("cells", ["A3 B3 C3", "A3", "B3 C3"])
def test_a_struck_row_is_kept_with_a_warning_where_it_is_added_up(tables, cells):
    result = styled(tables, cells, font=Font(strike=True)).query(SUM)
    assert texts(result) == [["38700"]]
    assert "struck out in the sheet, but read like the others: row 3" in result.notes[0]
    assert "WHERE _row NOT IN (3)" in tables.warning(SUM)
    assert tables.value(f"{SUM} WHERE _row NOT IN (3)") == "-6600"
    assert len(tables.rows("FROM 'a.xlsx'")) == 3


def test_a_table_that_is_struck_throughout_gets_no_warning(tables):
    assert styled(tables, "A2 A3 A4", font=Font(strike=True)).value(SUM) == "38700"


def test_a_finished_task_that_is_struck_out_gets_no_warning(tables):
    def strike(book):
        book["S"]["A2"].font = Font(strike=True)

    rows = [["task", "status", "cost"], ["paint", "Done", 3], ["sand", "open", 5]]
    assert tables.workbook("a.xlsx", strike, S=rows).value(SUM) == "8"


def test_one_struck_figure_gets_a_warning_only_for_its_column(tables):
    assert "struck out in C3" in styled(tables, "C3", font=Font(strike=True)).warning(SUM)
    assert tables.value("SELECT sum(was) FROM 'a.xlsx'") == "30"


def test_a_column_of_struck_old_prices_is_ordinary(tables):
    styled(tables, "B2 B3 B4", font=Font(strike=True))
    assert tables.rows("SELECT sum(was), sum(cost) FROM 'a.xlsx'") == [["30", "38700"]]


def test_a_sheets_text_says_what_its_styles_show(tables):
    styled(tables, "C3", font=Font(strike=True), number_format="-0")
    assert passage(tables, 3) == "bun\t17\t[struck out: 45300 [shown as negative]]"


def test_an_ods_cell_has_its_own_style_or_its_columns(tables):
    def cell(value, style=""):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        own = f'table:style-name="{style}"' if style else ""
        shown = f"<text:p>{value}</text:p>"
        return f"<table:table-cell {own} office:value-type={kind}>{shown}</table:table-cell>"

    styles = (
        '<number:number-style style:name="N1"><number:text>-</number:text>'
        '<number:number number:display-factor="1000"/></number:number-style>'
        '<style:style style:name="cost" style:data-style-name="N1"/><style:style style:name="old">'
        '<style:text-properties style:text-line-through-style="solid"/></style:style>'
    )
    columns = '<table:table-column/><table:table-column table:default-cell-style-name="cost"/>'
    rows = [
        cell("item") + cell("cost"),
        cell("tea") + cell(1200),
        cell("bun", "old") + cell(7, "old"),
    ]
    tables.write("a.ods", ods_of([(1, each) for each in rows], styles, columns))
    struck, changed = tables.query("SELECT sum(cost) FROM 'a.ods'").warnings
    assert "like the others: row 3" in struck
    assert "shows B2 as negative and divided by a thousand" in changed
