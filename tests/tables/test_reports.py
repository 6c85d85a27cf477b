"""Reports and exports with rows and cells that are not what they seem, and their ordinary twins."""

import random
from decimal import Decimal

import pytest

from tallystick.core.errors import ToolError
from tallystick.tables.script_hazards import hazards_of
from tallystick.tables.totals.rows import Item
from tallystick.tables.totals.unmarked_sums import unmarked_subtotals
from tests.documents.making import make_xls, ods_of

HALF_YEAR = "a,n\nJan,1200\nFeb,1350\nMar,990\nQ1,3540\nApr,1410\nMay,1275\nJun,1600\nQ2,4285\n"
PAYSLIP = "a,n\nSalary,3200.00\nOvertime,415.50\nTax,-702.13\nPension,-160.00\n"
TOTALS_TO_PAY = [
    "Net payment",
    "Net payout",
    "Monthly payment",
    "Payment amount",
    "Deposit amount",
    "Überweisungsbetrag",
]
COSTS = (
    "a,n,m\nOffice,1200.50,1210.50\nStore,410.25,420.15\nGarage,95.10,96.30\n"
    "Premises,1705.85,1726.95\nCards,120.55,130.45\nWallets,31.25,33.15\nBank,18.10,19.20\n"
    "{},169.90,182.80\nTotal,1875.75,1909.75\n"
)
SURVEY = "".join(f"{at},2025-03-1{at} 10:00:00,Web,App,3{at}\n" for at in range(1, 9))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a,d,t\nx,2025-03-03,7:45\nx,2025-03-04,8:45\nx,2025-03-05,9:45\nTotal,,26:15\n", 3),
        ("a,t\nx,1:45\ny,2:30\nTotal,4:15\n", 2),
        (HALF_YEAR, 6),
        ("a,n\nx,120.50\ny,310.25\nPayment due,430.75\n", 2),
        ("a,n\nx,120.50\ny,310.25\nTotal,430.75\nCard payment,430.75\n", 2),
        ("a,b,n\nDeposit,x,120.50\nDeposit,y,310.25\nDeposit,,430.75\n", 2),
        *((f"{PAYSLIP}{label},2753.37\n", 4) for label in TOTALS_TO_PAY),
        (COSTS.format("Payment processing"), 6),
        (COSTS.format("Transfer"), 6),
        (HALF_YEAR + "Year,7825\n", 6),
        (HALF_YEAR + "Jul,1320\n", 7),
        ("a,q,n\nx,10,850.00\ny,1,120.00\nNet,,970.00\nVAT,,194.00\nGross,,1164.00\n", 3),
        ("a,b,n\nx,p,42.10\ny,p,31.55\nTotal p,,73.65\nv,q,0\nw,q,0\nTotal q,,0\n", 4),
        ("a,n\nSales,-1200\nVAT,-240\nDebtors,1440\nTotal,0\n", 3),
        ("a,b,n\nIT,Laptops,4200\nIT,Software,1350\nHR,Travel,980\nPrepared by:,J. Smith,\n", 3),
        (
            "ResponseId,StartDate,Q1,Q2,Q3\nResponse ID,Start Date,Where?,How?,Your age\n"
            "{ImportId:responseId},{ImportId:startDate},{QID1},{QID2},{QID3}\n" + SURVEY,
            8,
        ),
        ("Id,Start,Which?,,Age\n,,Web,App,Open-Ended Response\n" + SURVEY, 8),
    ],
)
def test_rows_that_are_no_data_are_not_counted(tables, text, count):
    assert tables.write("a.csv", text).value("SELECT count(*) FROM 'a.csv'") == str(count)


@pytest.mark.parametrize(
    "text",
    [
        "talk,t\nx,8:00\ny,9:00\nz,17:00\n",
        "a,g\nTotal fat,5\nTrans fat,0\nTotal sugars,0\nFibre,3\n",
        "id,d,a,n\n,,Ana,absent\n2,2025-01-02,Ben,5\n3,2025-01-03,Cy,6\n4,2025-01-03,Di,6\n",
        "firm,n\nShell,0\nBP,0\nTotal,0\n",
        "firm,n\nShell,5\nBP,7\nTotal,0\n",
        "name,team,t\nAnn,Sales,9:00\nBob,Shop,9:00\nCy,Media,9:00\nDi,Sales,10:00\n",
        "class,t\nYoga,08:00\nSpin,10:00\nTotal Body,18:00\nPilates,19:00\n",
        "firm,n\nBP,0.5\nShell,-0.5\nTotal,0\nEni,1.2\n",
        "a,price,stock\nLamp,Price on request,Out of stock\nDesk,120,4\nRug,45,12\nBox,60,7\n",
        "step,who,d\nPrepared by,Al,2025-01-02\nChecked by,Cy,2025-01-06\nApproved by,Di,\n",
        "a,n\nu,1\nv,2\nw,3\nx,2\ny,2\nz,4\n",
        "a,b,n\nRent:,monthly,900\nPower:,monthly,80\nWater:,yearly,\n",
        "name,test,exam\nAna,absent,sick\nBen,12,15\nCy,14,9\nDi,11,18\n",
        "d,a,n\n2025-03-13,tea,10\n,bun,5\n,jam,5\n2025-03-14,ale,4\n2025-03-15,pie,7\n",
    ],
)
def test_rows_that_only_look_like_them_are_counted(tables, text):
    count = tables.write("a.csv", text).value("SELECT count(*) FROM 'a.csv'")
    assert int(count) == text.count("\n") - 1


@pytest.mark.parametrize(
    "price_list", ["19.99 12.50 32.49 5.00 24.99 39.98", "125 -125 250 -250 375 -375 19 -19"]
)
def test_orders_and_refunds_from_a_short_price_list_hold_no_subtotals(price_list):
    chance = random.Random(3)
    prices = [Decimal(each) for each in price_list.split()]
    for _ in range(300):
        rows = range(chance.randint(4, 12))
        items = [Item(at, (chance.choice(prices),), (f"p{at}",), f"p{at}") for at in rows]
        assert all(each.kind != "total" for each in unmarked_subtotals(items, {}))


def test_payments_with_details_of_their_own_are_plain_data(tables):
    cells = "a,120.50 b,310.25 c,44.10 Payment,474.85 d,88.40 e,215.00 f,31 Payment,334.40"
    rows = "".join(f"{day} Mar,{each}\n" for day, each in enumerate(cells.split(), 1))
    assert tables.write("a.csv", f"d,item,n\n{rows}").value("SELECT count(*) FROM 'a.csv'") == "8"


@pytest.mark.parametrize(
    "text",
    [
        "item,n\nInvoice 1,120.50\nInvoice 2,310.25\nPayment,430.75\n",
        "item,n\nInvoice 1,120.50\nInvoice 2,310.25\nPayment received - thank you,430.75\n",
        "d,item,n\n2025-03-01,a,120.50\n2025-03-04,b,310.25\n,Virement,430.75\n2025-03-09,c,8\n",
        "item,n\na,120.50\nb,310.25\nPayout,430.75\nc,88.40\nd,215.00\nPayout,303.40\n",
    ],
)
def test_a_bare_payment_that_equals_the_rows_above_is_kept_with_a_warning(tables, text):
    result = tables.write("a.csv", text).query("SELECT count(*) FROM 'a.csv'")
    assert result.rows == [(text.count("\n") - 1,)]
    assert "their payment or their total" in result.warnings[0]


def test_fractions_among_percentages_warn_any_query(tables):
    tables.write("a.csv", "a,rate\nw,0.15\nx,12%\ny,0.2\nz,0.18\n")
    assert tables.warning("SELECT a, 200 * rate FROM 'a.csv'")


def test_a_split_transaction_is_kept_with_a_warning(tables):
    rows = "2025-03-13,Mart,Split,150.75\n,,Food,100.25\n,,Home,50.50\n2025-03-14,Shell,Fuel,40\n"
    tables.write("a.csv", f"d,payee,kind,n\n{rows}")
    assert "_row NOT IN (2)" in tables.warning("SELECT sum(n) FROM 'a.csv'")
    assert tables.value("SELECT sum(n) FROM 'a.csv' WHERE _row NOT IN (2)") == "190.75"


def test_a_percentage_among_money_warns_only_a_query_that_adds_it(tables):
    tables.write("a.csv", "a,n\nSales,9000\nCosts,6300\nMargin,30%\n")
    assert "mixes percentages" in tables.warning("SELECT sum(n) FROM 'a.csv'")
    assert tables.value("SELECT sum(n) FROM 'a.csv' WHERE a <> 'Margin'") == "15300"
    assert tables.value("SELECT n FROM 'a.csv' WHERE a = 'Margin'") == "30"
    assert tables.query("FROM 'a.csv'").notes == []


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM 'a.csv' LIMIT 9",
        "SELECT shop, n FROM 'a.csv' ORDER BY n",
        "SELECT sum(n) FROM 'a.csv' WHERE shop <> 'Total'",
    ],
)
def test_a_doubtful_total_that_is_only_listed_or_is_left_out_gives_no_warning(tables, sql):
    tables.write("a.csv", "shop,n\nA,10.5\nB,20.25\nC,7\nD,12\nTotal,55.10\n")
    assert tables.rows(sql)
    assert tables.warning("SELECT sum(n) FILTER (shop = 'A') / sum(n) FROM 'a.csv'")
    assert tables.warning("SELECT count(*) FILTER (n > 8) FROM 'a.csv'")
    assert tables.warning("SELECT n FROM 'a.csv' WHERE n > 50")


@pytest.mark.parametrize(
    ("first", "second", "form"),
    [("Jan-25", "Feb-25", "%b-%y"), ("28 Nov", "02 Dec", "%d %b"), ("11.2024", "01.2025", "%m.%Y")],
)
def test_sorting_dates_that_lack_a_part_gives_a_warning_with_a_way_out(tables, first, second, form):
    tables.write("a.csv", f"d,n\n{first},5\n{second},7\n")
    for sql in (
        "SELECT max(d) FROM 'a.csv'",
        "SELECT d, sum(n) FROM 'a.csv' GROUP BY 1 ORDER BY 1",
    ):
        assert f"'{form}'" in tables.warning(sql)
    rows = tables.rows(f"SELECT d FROM 'a.csv' ORDER BY strptime(d, '{form}')")
    assert rows == [[first], [second]]


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("Datum", "Mo, 03.04.2025|Di. 04.04.2025", "2025-04-03|2025-04-04"),
        ("Jour", "lundi 3 mars 2025|mar. 4 mars 2025", "2025-03-03|2025-03-04"),
        ("Pos", "1.1|1.2|1.10", "1.1|1.2|1.10"),
        ("Position", "1.1|3.45|12.5", "1.10|3.45|12.50"),
        ("Pos", "2.3|4.10|4.11|4.12", "2.3|4.10|4.11|4.12"),
        ("Line", "3.8|3.9|3.10", "3.8|3.9|3.10"),
        ("Born", "13/03/49|14/03/62|15/01/08", "1949-03-13|1962-03-14|2008-01-15"),
        ("dateOfBirth", "14/03/41|25/07/81", "1941-03-14|1981-07-25"),
        ("Birthday", "14/03/41|25/07/81", "1941-03-14|1981-07-25"),
        ("65th birthday", "14/03/41|25/07/46", "2041-03-14|2046-07-25"),
        ("Time (hr:min:sec)", "2:35|1:02:33", "02:35:00|01:02:33"),
        ("Time (hh: mm:ss)", "2:35|1:02:33", "02:35:00|01:02:33"),
        ("Expires", "13/03/49|14/03/29", "2049-03-13|2029-03-14"),
        ("Lap (mm:ss)", "21:35|75:02|1:20:05", "00:21:35|01:15:02|01:20:05"),
        ("Start (hh:mm:ss)", "21:35|09:15:30", "21:35:00|09:15:30"),
        ("Rate", "1.2025|1.1987", "1.2025|1.1987"),
        ("Umsatz", "45,10 S|2.100,00 H", "-45.10|2100.00"),
        ("Job", "SO 24-01-15|SO 24-01-16", "SO 24-01-15|SO 24-01-16"),
        ("Who", "Sam 01/02/2025|Dom 15/02/2025", "Sam 01/02/2025|Dom 15/02/2025"),
        ("Overtime", "-1:30|0:45", "-01:30:00|00:45:00"),
        ("Size", "10 S|12 S", "10 S|12 S"),
        ("Paid", "$-|$ -|$12.50", "0.00|0.00|12.50"),
    ],
)
def test_cells_are_read_as_they_are_meant(tables, name, cells, values):
    tables.write("a.csv", f"a;{name}\n" + "".join(f"x;{cell}\n" for cell in cells.split("|")))
    assert tables.rows("SELECT * EXCLUDE a FROM 'a.csv'") == [[each] for each in values.split("|")]


@pytest.mark.parametrize("sign", ["€", "R$ "])
def test_a_point_before_three_digits_is_in_doubt_where_it_usually_parts_thousands(tables, sign):
    tables.write("a.csv", f"a,n\nx,{sign}1.200\ny,{sign}950\n")
    assert "decimals or thousands" in tables.warning("SELECT sum(n) FROM 'a.csv'")


def test_a_total_settles_the_decimal_mark(tables):
    tables.workbook("a.xlsx", S=[["a", "n"], ["x", "12.000"], ["y", "950"], ["Summe", "12.950"]])
    assert tables.value("SELECT sum(n) FROM 'a.xlsx'") == "12950"


def test_an_xls_sheet_has_its_formats_errors_and_hidden_rows(tables):
    rows = [["zip", "share", "cost"], [1067, 0.125, 3], [10115, 0.2, 4], [501, 1, None]]
    tables.write("a.xls", make_xls(rows, ["00000", "0.0%", '0" €"'], hidden=[2]))
    assert tables.rows("SELECT min(zip), sum(share) FROM 'a.xls'") == [["00501", "132.5"]]
    result = tables.query("SELECT sum(cost) FROM 'a.xls'")
    assert '"#DIV/0!" in C4' in result.warnings[0]
    assert "like the others: row 3" in result.notes[0]
    assert "is in EUR" in result.notes[-1]


def test_an_ods_sheet_has_its_long_durations_leading_zeros_and_empty_results(tables):
    def cell(kind, value, shown):
        return (
            f'<table:table-cell office:value-type="{kind}" {value}>'
            f"<text:p>{shown}</text:p></table:table-cell>"
        )

    def row(code, hours, last):
        number = cell("float", f'office:value="{code}"', f"{code:05}")
        return 1, number + cell("time", f'office:time-value="PT{hours}H30M00S"', "") + last

    empty = '<table:table-cell table:formula="of:=T(1)"><text:p/></table:table-cell>'
    header = 1, "".join(cell("string", "", name) for name in ("zip", "t", "n"))
    five = cell("float", 'office:value="5"', "5")
    tables.write("a.ods", ods_of([header, row(1067, 29, five), row(10115, 20, empty)]))
    sql = "SELECT min(zip), sum(epoch(t))::INTEGER // 3600, sum(n) FROM 'a.ods'"
    assert tables.rows(sql) == [["01067", "50", "5"]]


def test_json_lines_may_hold_one_list(tables):
    tables.write("a.jsonl", '[\n{"n": 1},\n{"n": 2}\n]').write("b.jsonl", '[{"n": 1}]\n[{"n": 2}]')
    assert tables.value("SELECT sum(n) FROM 'a.jsonl'") == "3"
    with pytest.raises(ToolError):
        tables.query("FROM 'b.jsonl'")


def test_a_document_of_a_kind_that_is_not_read_is_named(tables):
    with pytest.raises(ToolError, match="such as odt"):
        tables.write("a.odt", ods_of([])).query("FROM 'a.odt'")


@pytest.mark.parametrize(
    ("name", "cells", "is_doubtful"),
    [
        ("Amount", "1.200 950 3.400", True),
        ("net_weight_kg", "1.250 12.500 3.750", False),
        ("Price", "$19.990 $4.500 $120.000", False),
        ("Inches", "1.125 2.375 12 24", False),
        ("Shares", "12.347 3.912 100", False),
        ("Shares", "12.347 250 1500", False),
        ("Visitors", "1.234 950 12.517", True),
        ("Paid", "$1.234 $950", True),
        ("Price", "3.459 3.590", False),
        ("Weight", "1.200 1.950", False),
        ("Rate", "4.125 5 4.875", False),
        ("Amount", "1.200 0.950", False),
        ("Amount", "KWD1.200 KWD1.950", False),
        ("Amount", "1.200 1.950", True),
        ("Rent", "$1.200 $1.950", True),
        ("Miete_EUR", "1.200 1.950", True),
        ("Amount_KWD", "1.200 1.950", False),
        ("Amount_mg", "1.200 1.950", False),
        ("cost_per_mile", "1.215 1.954", False),
        ("Regular", "$3.459 $3.599", False),
        ("Sales_millions", "1.085 12.091", False),
        ("hours_spent", "1.125 2.375", False),
        ("Diesel", "$3.450 $3.590", False),
        ("Value", "1.200 1.950", False),
    ],
)
def test_a_point_between_commas_is_in_doubt_if_it_makes_odd_decimals(
    tables, name, cells, is_doubtful
):
    tables.write("a.csv", f"Item,{name}\n" + "".join(f"x,{cell}\n" for cell in cells.split()))
    warnings = tables.query(f"SELECT sum({name}) FROM 'a.csv'").warnings
    assert ["decimals or thousands" in each for each in warnings] == [True] * is_doubtful


@pytest.mark.parametrize(
    ("other", "value", "role"),
    [("7", "1.375", "decimal marks"), ('"7,25"', "1375", "thousands separators")],
)
def test_a_note_says_how_a_point_before_three_digits_was_read(tables, other, value, role):
    result = tables.write("a.csv", f"a,b,n\nx,{other},1.375\n").query("SELECT n FROM 'a.csv'")
    assert (str(result.rows[0][0]), result.warnings) == (value, [])
    assert result.notes[-1] == f'a.csv: column "n" has points that were read as {role}'


def test_one_amount_that_is_not_in_millions_like_the_others_is_named(tables):
    tables.write("a.csv", "firm,n\nA,$1.2m\nB,$950\nC,$2m\n")
    assert "the unit m in only some cells" in tables.warning("SELECT sum(n) FROM 'a.csv'")


def test_a_total_settles_the_decimal_mark_between_commas(tables):
    tables.write("a.csv", "a,n\nx,1.200\ny,950\nTotal,2.150\n")
    assert tables.value("SELECT sum(n) FROM 'a.csv'") == "2150"


@pytest.mark.parametrize("name", ["time", "time (h:mm:ss)"])
def test_times_that_have_their_hours_only_past_an_hour_are_in_doubt(tables, name):
    tables.write("a.csv", f"runner,{name}\nAna,58:12\nBo,1:02:33\n")
    assert "add (mm:ss) to the header" in tables.warning(f"SELECT min(\"{name}\") FROM 'a.csv'")


def test_an_ods_cell_has_the_format_that_its_text_shows_and_not_its_comments(tables):
    note = "<office:annotation><text:p>007</text:p></office:annotation>"
    cells = {
        "cost": ("1200.5", "<text:s/>$<text:s/>1,200.50"),
        "rise": ("0.125", "+12.5%"),
        "share": ("12.5", "12.5%"),
        "paid": ("1", "TRUE"),
        "ssn": ("12345678", "012-34-5678"),
        "units": ("5", "5"),
    }
    cell = '<table:table-cell office:value-type="{}" {}>{}<text:p>{}</text:p></table:table-cell>'
    header = "".join(cell.format("string", "", "", name) for name in [*cells, "lap", "start"])
    row = "".join(cell.format("float", f'office:value="{a}"', note, b) for a, b in cells.values())
    for time in ("PT00H00M12.29999904S", "PT1080018H00M00S"):
        row += cell.format("time", f'office:time-value="{time}"', "", "")
    tables.write("a.ods", ods_of([(1, header), (1, row)]))
    values = "1200.5|12.5|12.5|true|012345678|5|00:00:12.300000|2023-03-15 18:00:00"
    assert tables.rows("FROM 'a.ods'") == [values.split("|")]
    assert 'a.ods#S: column "cost" is in $' in tables.query("FROM 'a.ods'").notes


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ({"12": "12%", "0.3": "0%", "0.003": "0%", "0.6": "1%"}, [12, 0.3, 0.003, 0.6]),
        ({"12.5": "12.50%", "0.04": "0.0%", "1250": "1,250%"}, [12.5, 0.04, 1250]),
        ({"0.0003": "0.0%", "12.5": "1,250.0%", "-0.03": "(3.0%)"}, [0.03, 1250, -3]),
        ({"12.5": "1.250 %", "0.125": "13 %"}, [1250, 12.5]),
    ],
)
def test_an_ods_percentage_is_told_from_a_sign_that_is_mere_text(tables, cells, values):
    cell = "<table:table-cell office:value-type={}><text:p>{}</text:p></table:table-cell>"
    rows = [cell.format(f'"float" office:value="{a}"', b) for a, b in cells.items()]
    tables.write("a.ods", ods_of([(1, each) for each in [cell.format('"string"', "n"), *rows]]))
    assert [float(each) for (each,) in tables.rows("FROM 'a.ods'")] == values


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls"])
@pytest.mark.parametrize(
    ("code", "days", "values"),
    [
        ("h:mm", [0.25, 1.5, -0.0625], "06:00:00 36:00:00 -01:30:00"),
        ("h:mm", [1 + 8.5 / 24, 1.75, 1], "08:30:00 18:00:00 00:00:00"),
        ("[h]:mm", [1.5, 1.75], "36:00:00 42:00:00"),
        ("[h]:mm", [0.333333, 0.25], "08:00:00 06:00:00"),
        ("[mm]:ss.00", [60.03 / 86400, 0.0625], "00:01:00.030000 01:30:00"),
    ],
)
def test_a_sheets_times_are_read_by_their_format_and_their_column(tables, name, code, days, values):
    def with_format(book):
        for cell in book["S"]["B"]:
            cell.number_format = code

    rows = [["who", "hours"], *(["Ana", each] for each in days)]
    tables.workbook("a.xlsx", with_format, S=rows).write("a.xls", make_xls(rows, ["@", code]))
    assert tables.rows(f"SELECT hours FROM '{name}'") == [[each] for each in values.split()]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ({"32H30M": "8:30", "41H00M": "05:00 PM", "24H00M": "0:00"}, "08:30:00 17:00:00 00:00:00"),
        ({"32H30M": "32:30", "41H00M": "41:00"}, "32:30:00 41:00:00"),
        ({"06H00M": "6:00", "36H00M": "12:00"}, "06:00:00 36:00:00"),
    ],
)
def test_an_ods_time_of_day_that_is_stored_on_1900_01_01_gains_no_day(tables, cells, values):
    cell = "<table:table-cell office:value-type={}><text:p>{}</text:p></table:table-cell>"
    rows = [cell.format(f'"time" office:time-value="PT{a}00S"', b) for a, b in cells.items()]
    tables.write("a.ods", ods_of([(1, each) for each in [cell.format('"string"', "at"), *rows]]))
    assert tables.rows("FROM 'a.ods'") == [[each] for each in values.split()]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Date paid", "2024-01-31"),
        ("Operation date", "2024-01-31"),
        ("date_id", "20240131"),
        ("Bytes per day", "20240131"),
    ],
)
def test_a_header_says_by_whole_words_whether_its_numbers_are_dates(tables, name, value):
    tables.write("a.csv", f"who,{name}\nAna,20240131\n")
    assert tables.rows("FROM 'a.csv'") == [["Ana", value]]


def test_a_plain_number_that_was_typed_among_times_is_named(tables):
    rows = [["who", "hours"], ["Ana", 0.25], ["Bo", 8], ["Cy", 0.375]]
    tables.write("a.xls", make_xls(rows, ["@", "h:mm"]))
    assert "in B3" in tables.warning("SELECT sum(epoch(hours)) FROM 'a.xls'")


def test_a_scripts_doubtful_sum_names_its_column_once(tables):
    tables.write("a.csv", "task,time\nsaw,30 min\nglue,2 h\n")
    [pitfall] = hazards_of("a.csv", tables.workspace).pitfalls
    assert pitfall.reason.startswith('a.csv: column "time" mixes the units')
