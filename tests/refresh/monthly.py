"""A monthly report: its inputs, the steps of a model that makes it, and its true figures."""

import random
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

import openpyxl

from tallystick import Agent
from tallystick.testing import ScriptedModel, call

REGIONS = ("North", "South", "East")
BY_REGION = (
    "SELECT Region, sum(Amount) AS sales, count(*) AS orders FROM 'may.xlsx' "
    "WHERE Status = 'paid' GROUP BY Region ORDER BY sales DESC"
)
CHART = BY_REGION.replace(", count(*) AS orders", "")
COSTS = "SELECT sum(Betrag) AS costs FROM 'may.csv'"


@dataclass
class Figures:
    """Worked out from the rows as they were made, with no reader and no SQL."""

    sales: dict
    orders: dict
    costs: Decimal

    @property
    def total(self):
        return sum(self.sales.values())

    @property
    def margin(self):
        return (self.total - self.costs) / self.total * 100

    @property
    def leader(self):
        return max(self.sales, key=self.sales.get)

    def report(self, leader="North"):
        rows = "".join(f"| {r} | ${self.sales[r]:,.2f} | {self.orders[r]} |\n" for r in REGIONS)
        return (
            f"# Sales\n\nSales came to ${self.total:,.2f}, or about {tenth(self.total / 1000)}k.\n"
            f"Costs were ${self.costs:,.2f}, which leaves a margin of {tenth(self.margin)}%.\n"
            f"{leader} sold the most.\n\n| Region | Sales | Orders |\n|---|---|---|\n{rows}"
        )

    def answer(self):
        return f"Sales were ${self.total:,.2f} and the margin {tenth(self.margin)}%. See report.md."


def tenth(value):
    return value.quantize(Decimal("0.1"), ROUND_HALF_UP)


def write_month(folder, name, seed, leader="North", regions=REGIONS):
    """A workbook with a title, amounts as text and a total row, and a German bank's CSV."""
    rng = random.Random(seed)
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Orders"
    for row in (["Harbour Supplies"], [], ["Date", "Region", "Status", "Amount"]):
        sheet.append(row)
    sales, orders, everything = defaultdict(Decimal), defaultdict(int), 0
    for region in regions:
        for _ in range(rng.randint(25, 35) * (3 if region == leader else 1)):
            amount, status = (
                Decimal(rng.randint(900, 40000)) / 100,
                rng.choice(["paid"] * 8 + ["void"]),
            )
            cell = f"${amount:,.2f}" if rng.random() < 0.2 else float(amount)
            sheet.append([date(2026, 5, rng.randint(1, 28)), region, status, cell])
            everything += amount
            sales[region] += amount * (status == "paid")
            orders[region] += status == "paid"
    sheet.append(["Total", None, None, float(everything)])
    book.save(folder / f"{name}.xlsx")
    costs = [Decimal(rng.randint(10000, 190000)) / 100 for _ in range(12)]
    german = [f"{each:,.2f}".translate(str.maketrans(",.", ".,")) for each in costs]
    lines = [f"{day + 13}.05.2026;Müller {day};{text}" for day, text in enumerate(german)]
    text = "\r\n".join(["Konto;Geschäftskonto", "", "Datum;Empfänger;Betrag", *lines, ""])
    (folder / f"{name}.csv").write_bytes(text.encode("cp1252"))
    return Figures(dict(sales), dict(orders), sum(costs))


def steps(may):
    total = " + ".join(str(may.sales[region]) for region in REGIONS)
    return [
        call("describe_table", file_path="may.xlsx"),
        call("query_tables", sql=BY_REGION),
        call("query_tables", sql=COSTS),
        call("calculator", expression=total),
        call("calculator", expression=f"({may.total} - {may.costs}) / {may.total} * 100"),
        call("save_table", sql=BY_REGION, file_path="by_region.xlsx"),
        call("make_chart", sql=CHART, file_path="sales.png", kind="bar", title="Sales by region"),
        call("write_file", file_path="report.md", content=may.report()),
        may.answer(),
    ]


def run(folder, *script, goal="Make the monthly report.", **options):
    with Agent(workspace=folder, model=ScriptedModel(*script), numbers="flag", **options) as agent:
        result = agent.run_sync(goal)
    assert result.status == "completed" and not any(step.is_error for step in result.steps), result
    return result
