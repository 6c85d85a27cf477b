"""No row of an ordinary table is taken for a header, a note or a total, nor the reverse."""

from pathlib import Path

import pytest

import tallystick

PUBLIC = Path(__file__).parents[3] / "shared" / "data" / "files"


def write(tables, rows, kind):
    """A slash parts the rows."""
    lines = rows.split(" / ")
    if kind == "csv":
        tables.write("a.csv", "\n".join(lines) + "\n")
    else:
        cells = [[int(c) if c.isdigit() else c or None for c in line.split(",")] for line in lines]
        tables.workbook("a.xlsx", S=cells)
    return tables.query(f"SELECT _row FROM 'a.{kind}'")


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        "Name,Town, / Ann,Leeds, / Bob,York,moved / Cy,Hull,new / Di,Bath,away / Flo,Rye,",
        ",Team,Score / Ann,Red, / Bob,Blue,7 / Cy,Red,8 / Di,Red,9",
        ",Mon,Tue / Ann,off,off / Bob,8,7 / Cy,6,off / Di,3,9",
        "Name,14,15,16,17 / Ann,38,40,37,40 / Bob,20,22,20,18",
        "Style,36,38,40,42 / Clog,3,9,4,1 / Boot,7,2,8,5",
        ",2021,2022,2023 / Gym,1970,1940,2090 / Fuel,350,150,320 / Rent,940,330,150",
        "Day,Payee,Paid / 2025-01-02,Total Gym,30 / 2025-02-02,Total Gym,30",
        "Day,Pump,Litres,Paid / 2025-01-02,Total,30,50 / 2025-01-12,Total,29,50 / "
        "2025-01-22,Q8,31,52",
        "Name,Reply,Guests,Diet / Max,Yes,2, / Ann,Yes,3,vegan / Fay,,, / Gus,,,",
        "Name,Quiz,Test,Essay / Max,12,17,9 / Ann,14,3,20 / Bo,8,6,15 / Zoe,absent,,",
        "Task,Who,Hours / Cake,,4 / Cards,Cara, / Flyers,Bo,2 / Hall,Fay,2 / Music,Gus,",
        "Day,Shop,Kind,Paid / 2025-01-02,Mart,Food,2345 / 2025-01-05,Web,Home,4117 / "
        "2025-01-09,Refund,Home,-4117 / 2025-01-10,Mart,,2345 / 2025-01-11,Pump,Car,50",
        "Day,Kind,Ref,Paid / 2025-01-02,Bill,A1,500 / 2025-01-03,Bill,A2,250 / "
        "2025-01-09,Payment,,750 / 2025-02-02,Bill,A3,300 / 2025-02-09,Payment,,300",
        "Land,2022,2023,2024,2019 / Fen,94,33,15,7 / Moor,35,15,32,9",
        "Day,Name,Role / 2025-01-06,Ann,Chair / ,Bob, / ,Cy, / 2025-01-13,Ann,Chair / ,Di,",
        "Name,Team,Hours,Note / Ann,Ops,38,new / Bob,Ops,40, / Cy,Ops,12, / ,,, / "
        "Di,Sales,sick, / Ed,Sales,35, / Flo,Sales,30,",
    ],
)
def test_every_row_below_the_header_is_read(tables, rows, kind):
    filled = [at for at, line in enumerate(rows.split(" / "), 1) if line.strip(",")]
    assert [row for (row,) in write(tables, rows, kind).rows] == filled[1:]


@pytest.mark.parametrize(
    ("rows", "data"),
    [
        ("a,b,n / Fay,Ink,70 / Fay,Total,70 / Al,Wire,60 / Al,Mop,30 / Al,Total,90", [2, 4, 5]),
        ("a,b,n / Al,Nut,11 / Al Total,,11 / Bo,Cup,58 / Bo Total,,58 / Grand Total,,69", [2, 4]),
        ("a,b,n / Al,,7 / Al,Nut,7 / Bo,,9 / Bo,Cup,5 / Bo,Mop,4", [3, 5, 6]),
        (
            "d,b,n / 2025-01-02,Tea,19 / 2025-01-06,Ink,33 / 2025-01-31,,52 / "
            "2025-02-03,Ink,36 / 2025-02-28,,36",
            [2, 3, 5],
        ),
        ("a,b,n / Al,Nut,7 / ,,7 / Bo,Cup,5 / Bo,Mop,4 / ,,9", [2, 4, 5]),
        (
            "d,b,n / 2025-01-02,Tea,19 / 2025-01-06,Ink,33 / 2025-01-31,Monthly total,52 / "
            "2025-02-03,Ink,36 / 2025-02-28,Monthly total,36",
            [2, 3, 5],
        ),
    ],
)
def test_small_subtotals_are_told_by_standing_in_every_group(tables, rows, data):
    result = write(tables, rows, "csv")
    assert ([row for (row,) in result.rows], result.warnings) == (data, [])


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,b,n / Al,Nut,7 / Al,All,7 / Bo,Cup,5 / Bo,Mop,4 / Bo,All,9", "may be a total"),
        (
            "a,n / Pay,3000 / Tips,250 / Total in,3250 / Rent,1200 / Food,430 / Total out,1630 / "
            "Net,1620 / Car,1 / Bus,2 / Gym,4 / Tea,80",
            '("Net") follows a total',
        ),
        ("a,n / Gym,300 / Web,330 / Hats,80 / Total,710 / Max,330", '("Max") follows a total'),
        ("a,n / Cake,2 / Cards,30 min / Hall,3", "has the unit min in only some cells"),
    ],
)
def test_what_may_not_belong_in_a_sum_gets_a_warning(tables, rows, words):
    write(tables, rows, "csv")
    assert words in tables.warning("SELECT sum(n) FROM 'a.csv'")


def test_numbered_sections_stay_as_they_are_written(tables):
    tables.write("a.csv", "Section,WBS,n\n1.1,1.1.10,4\n1.10,1.2.11,9\n")
    assert tables.rows("FROM 'a.csv'") == [["1.1", "1.1.10", "4"], ["1.10", "1.2.11", "9"]]


def test_a_note_that_is_strewn_over_the_last_rows_is_set_aside(tables):
    rows = "a,b,n,m / Al,Nut,7,3 / Bo,Cup,5,8 / Counted,,, / ,on the last day of May,,"
    assert write(tables, rows, "csv").rows == [(2,), (3,)]


def test_labels_may_be_named_below_a_caption(tables):
    write(tables, "Fares,,Adult,Child / Pier,Boat,, / East,Gull,7,3 / West,Tern,5,8", "csv")
    assert tables.query("FROM 'a.csv'").columns == ["Pier", "Boat", "Adult", "Child"]


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public data is not here")
@pytest.mark.parametrize(
    ("table", "rows"),
    [
        ("deaths.xlsx#arts", 10),
        ("deaths.xlsx#other", 10),
        ("harry-potter.xlsx#pivoted", 4),
        ("pivots.xlsx#PivotSheet2", 4),
        ("purpose.xlsx#NZ.Stat export", 40),
        ("nics-2015-11.pdf", 55),
        ("timesheet.ods", 10),
    ],
)
def test_an_awkward_public_file_has_just_its_rows_of_data(table, rows):
    assert tallystick.query(f"SELECT count(*) FROM '{table}'", workspace=PUBLIC).rows == [(rows,)]


@pytest.mark.parametrize(
    "footer", ["Source: our own count", "Generated by SAP", "Confidential", "2 rows", "All is well"]
)
def test_a_footer_right_below_the_data_is_no_row(tables, footer):
    rows = f"a,b,n,m / Al Lee,Nut,7,3 / Bo,Cup,5,8 / {footer},,,"
    assert write(tables, rows, "csv").rows == [(2,), (3,)]


@pytest.mark.parametrize(
    "header",
    [
        ",Jan,Feb,Mar / Line,Actual,Actual,Forecast",
        ",Actual,Budget,Before / Line,2025,2026,2024",
        ",Actual,Actual,Budget / Line,2024,2025,2025",
        ",2024,2023,2022 / ,£000,£000,£000",
    ],
)
def test_a_headers_second_row_is_no_data(tables, header):
    result = write(tables, f"{header} / Rent,940,330,610 / Fuel,35,15,20 / Gym,17,14,3", "csv")
    assert result.rows == [(3,), (4,), (5,)]


def test_details_of_an_export_are_not_the_header_of_a_list_of_names(tables):
    rows = "Report,Staff, / By,Jo, / Name,Team,Town / Ann,Ops,Ely / Bob,Ops,Rye / Cy,Pay,Ely"
    assert write(tables, rows, "csv").rows == [(4,), (5,), (6,)]


def test_a_title_of_two_cells_is_not_the_header_of_a_list_of_three_columns(tables):
    rows = "Staff,Ferries, / Name,Team,Town / Ann,Ops,Ely / Bob,Ops, / Cy,Pay,Ely"
    assert write(tables, rows, "csv").rows == [(3,), (4,), (5,)]


@pytest.mark.parametrize(
    ("column", "unit", "is_doubted"),
    [
        ("hours", "h", False),
        ("weight_kg", "kg", False),
        ("qty", "pcs", False),
        ("days", "h", True),
        ("weight_kg", "pcs", True),
        ("sales_m", "m", True),
    ],
)
def test_a_unit_in_only_some_cells_is_harmless_if_the_heading_has_it(
    tables, column, unit, is_doubted
):
    tables.write("a.csv", f"name,{column}\nAl,12\nBo,7 {unit}\nCy,9\n")
    result = tables.query(f"SELECT sum({column}) FROM 'a.csv'")
    assert bool(result.warnings) == is_doubted
