"""A figure is doubted if its script added a total to the rows that it stands for."""

from tests.documents.making import make_pdf
from tests.receipts.scripted import confined, script, shell

FILES = {
    "totalled.csv": "item,cost\nrent,1200.50\npower,310.25\nwater,88.10\nTotal,1598.85\n",
    "teams.csv": "team,who,pay\nBar,Al,410.25\nBar,Bo,188.40\nBar,Subtotal,598.65\n"
    "Door,Cy,930.15\nDoor,Di,70.10\nDoor,Subtotal,1000.25\n",
    "costs.csv": "part,line,q1\nIn,Goods,812\nIn,Work,346\nIn,Total in,1158\n"
    "Out,Wages,-563\nOut,Rent,-104\nOut,Total out,-667\n",
    "cover.txt": "auth 118 27\nclient 246 61\nTOTAL 364 88\n",
    "owed.csv": "client,old,all\nA,615.50,1855.50\nB,2210.00,5690.00\nTOTAL,2825.50,7545.50\n",
}
SUM = """import csv
total = 0
for row in csv.DictReader(open("{}")):
{}
print("total", round(total, 2))
"""
ADD = '    total += float(row["cost"])'


@confined
async def test_a_sum_that_takes_in_the_total_row_is_untraced(signs_of):
    calls = script(SUM.format("totalled.csv", ADD))
    status, words = (await signs_of(*calls, "3,197.70"))["3,197.70"]
    assert status == "untraced"
    assert "total" in words.lower()


@confined
async def test_a_group_that_takes_in_its_subtotal_is_a_doubt(signs_of):
    calls = script("import pandas as p\nprint(p.read_csv('teams.csv').groupby('team').pay.sum())")
    status, words = (await signs_of(*calls, "It comes to 1,197.30."))["1,197.30"]
    assert status == "traced"
    assert "twice the subtotal" in words


@confined
async def test_a_doubled_subtotal_is_known_without_its_sign(signs_of):
    code = "print(-sum(int(e.split(',')[2]) for e in open('costs.csv') if 'Out' in e))"
    found = await signs_of(*script(code), "Costs were 1,334.")
    assert "twice the subtotal" in found["1,334"][1]


@confined
async def test_a_total_line_of_a_plain_report_may_be_summed_too(signs_of):
    found = await signs_of(*shell("awk '{n += $2} END {print n}' cover.txt"), "It has 728.")
    assert "twice a total in line 3 of cover.txt" in found["728"][1]


@confined
async def test_no_formula_brings_a_contradicted_total_back(signs_of):
    sums = shell("awk -F, '{a += $2; b += $3} END {print a; print b}' owed.csv")
    found = await signs_of(*sums, "Invoices total 15,091, of which 5,651 is old.")
    assert {status for status, _ in found.values()} == {"untraced"}
    assert "counts the total" in found["15,091"][1]


@confined
async def test_the_total_row_of_a_pdf_counts_twice_too(signs_of, folder):
    rows = [["Item", "Cost"], ["Rent", "1200.50"], ["Power", "310.25"], ["Water", "88.10"]]
    (folder / "costs.pdf").write_bytes(make_pdf([[*rows, ["Total", "1598.85"]]]))
    code = (
        "import pdfplumber\nwords = pdfplumber.open('costs.pdf').pages[0].extract_text().split()\n"
        "print(round(sum(float(each) for each in words if '.' in each), 2))"
    )
    status, reason = (await signs_of(*script(code), "It comes to 3,197.70."))["3,197.70"]
    assert status == "untraced"
    assert "without it the sum is 1598.85" in reason


async def test_a_total_of_rounded_rows_at_several_levels_is_known_when_doubled(signs_of, folder):
    rows = ["sector,staff", "Total,6382", "Industry,4869", "Mills,3012", "Mines,1857", "Farms,1514"]
    (folder / "staff.csv").write_text("\n".join(rows) + "\n")
    top = shell("awk -F, 'NR == 2 || NR == 3 || NR == 6 {n += $2} END {print n}' staff.csv")
    assert "twice" in (await signs_of(*top, "They are 12,765."))["12,765"][1]
