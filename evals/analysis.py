"""Questions that an analyst asks of tables, for tuning. The tables are made up from a seed, and
the right answers are worked out here in Python.
"""

import random
import statistics
from collections import Counter
from typing import Any

from evals.checks import Check, Goal, file_gives, gives, says

Row = dict[str, Any]


def analysis_goals() -> list[Goal]:
    rng = random.Random(11)
    return [*_clinic_goals(rng), *_shop_goals(rng)]


def _clinic_goals(rng: random.Random) -> list[Goal]:
    rows: list[Row] = []
    for number in range(240):
        height = rng.gauss(170, 9)
        rows.append(
            {
                "PatientId": number + 1,
                "Ward": rng.choice(["east", "west", "north"]),
                "Smoker": int(rng.random() < 0.3),
                "Age": None if rng.random() < 0.1 else rng.randint(18, 90),
                "Height cm": round(height, 1),
                "Weight kg": round(height - 100 + rng.gauss(0, 11), 1),
                "Visits": rng.randint(0, 6),
                "Calls": rng.randint(0, 4),
                "Bill": round(rng.lognormvariate(5, 0.8), 2),
                "Wait": f"00:{rng.randint(0, 40):02}:{rng.randint(0, 59):02}",
            }
        )
    files = {"clinic.csv": _csv(rows)}

    def of(name: str, **equal: object) -> list[Any]:
        kept = (row for row in rows if all(row[key] == value for key, value in equal.items()))
        return [row[name] for row in kept if row[name] is not None]

    bills, weights = of("Bill"), of("Weight kg")
    mean, spread = statistics.mean(bills), statistics.stdev(bills)
    low, _, high = statistics.quantiles(weights, method="inclusive")
    fence = 1.5 * (high - low)
    contacts = [row["Visits"] + row["Calls"] for row in rows]
    waits = [int(each[3:5]) * 60 + int(each[6:]) for each in of("Wait")]
    wards = {ward: statistics.mean(of("Bill", Ward=ward)) for ward in set(of("Ward"))}
    old = [row["Bill"] for row in rows if (row["Age"] or 0) > 65 and row["Smoker"]]
    asked: dict[str, tuple[str, *tuple[Check, ...]]] = {
        "spread": ("Give the mean and standard deviation of the bills.", _near(mean, spread)),
        "median": (
            "What is the median age of smokers on the west ward?",
            _near(statistics.median(of("Age", Smoker=1, Ward="west"))),
        ),
        "missing": (
            "Check the Age column for missing values. How many are there?",
            _near(240 - len(of("Age"))),
        ),
        "share": ("What percentage of the patients smoke?", _near(100 * sum(of("Smoker")) / 240)),
        "relation": (
            "Is there a linear relationship between height and weight?",
            _near(statistics.correlation(of("Height cm"), weights)),
        ),
        "derived": (
            'Create a new feature called "Contacts" by adding Visits and Calls. '
            "Then find its correlation with the bill.",
            _near(statistics.correlation(contacts, bills)),
        ),
        "ratio": (
            "Work out each patient's BMI as weight divided by the square of height in metres, "
            "and give the average.",
            _near(
                statistics.mean(
                    w / (h / 100) ** 2 for w, h in zip(weights, of("Height cm"), strict=True)
                )
            ),
        ),
        "z-scores": (
            "Identify outliers in Bill by z-score, with a threshold of 2.5. How many are there?",
            _near(sum(abs(b - mean) > 2.5 * spread for b in bills)),
        ),
        "quartiles": (
            "How many weights are outliers by the IQR rule?",
            _near(sum(not low - fence <= w <= high + fence for w in weights)),
        ),
        "without": (
            "Remove the bills above 500, and calculate the mean of the rest.",
            _near(statistics.mean(b for b in bills if b <= 500)),
        ),
        "groups": ("Compare the average bill across wards.", _near(*wards.values())),
        "best": ("Which ward has the lowest mean bill?", says(min(wards, key=wards.__getitem__))),
        "range": (
            "What is the range of heights, from the shortest to the tallest?",
            _near(min(of("Height cm")), max(of("Height cm"))),
        ),
        "time": ("What is the average wait, in seconds?", _near(statistics.mean(waits))),
        "filter": ("Total the bills of smokers who are older than 65.", _near(sum(old))),
        "gap": (
            "By how much does the mean bill of smokers differ from that of non-smokers?",
            _near(
                abs(statistics.mean(of("Bill", Smoker=1)) - statistics.mean(of("Bill", Smoker=0)))
            ),
        ),
    }
    return [
        Goal(f"clinic-{name}", text, files, tuple(checks))
        for name, (text, *checks) in asked.items()
    ]


def _shop_goals(rng: random.Random) -> list[Goal]:
    prices = {"Rye loaf": 4.5, "Bun": 1.2, "Tart": 3.75, "Bagel": 1.6}
    orders = [
        {
            "Order date": f"2026-{rng.randint(1, 4):02}-{rng.randint(1, 28):02}",
            "Town": rng.choice(["Hull", "York", "Leeds"]),
            "Product": rng.choice(list(prices)),
            "Units": rng.randint(1, 60),
        }
        for _ in range(90)
    ]
    files = {
        "orders.csv": "Orders, spring\n\n" + _csv(orders),
        "prices.csv": _csv([{"Product": name, "Price": price} for name, price in prices.items()]),
        "bank/2026-01.csv": "Date;Text;Amount\n13.01.2026;Flour;-1.204,50\n"
        "20.01.2026;Till;2.300,00\n",
        "bank/2026-02.csv": "Date;Text;Amount\n11.02.2026;Flour;-980,25\n19.02.2026;Rent;-700,00\n",
        "notes.txt": "The oven is due for a service.\n",
    }

    def units(key: str, start: str) -> int:
        return sum(row["Units"] for row in orders if str(row[key]).startswith(start))

    revenue = sum(row["Units"] * prices[row["Product"]] for row in orders)
    top = Counter(row["Product"] for row in orders).most_common(1)[0][0]
    asked: dict[str, tuple[str, Check]] = {
        "town": ("How many units went to york?", _near(units("Town", "York"))),
        "month": (
            "How many units were ordered in February?",
            _near(units("Order date", "2026-02")),
        ),
        "count": ("How many orders are there?", _near(90)),
        "common": ("Which product is ordered most often?", says(top)),
        "join": ("What is the total revenue, as units times price?", _near(revenue)),
        "lookup": ("What is the price of a tart?", _near(3.75)),
        "months": ("How much did we pay for flour, by the bank statements?", _near(2184.75)),
        "report": (
            "Total the units for Hull and write it to hull.md",
            file_gives("hull.md", str(units("Town", "Hull"))),
        ),
        "chart": (
            "Make a bar chart of the units by town",
            lambda attempt: (attempt.workspace / "chart.png").is_file(),
        ),
        "save": (
            "Save the total units for each town to towns.csv",
            file_gives("towns.csv", str(units("Town", "Leeds"))),
        ),
        "prose": ("What does notes.txt say about the oven?", says("service")),
    }
    return [Goal(f"shop-{name}", text, files, (check,)) for name, (text, check) in asked.items()]


def _near(*values: float) -> Check:
    return gives(
        *(str(value) if isinstance(value, int) else f"{abs(value):.2f}" for value in values)
    )


def _csv(rows: list[Row]) -> str:
    lines = (",".join("" if cell is None else str(cell) for cell in row.values()) for row in rows)
    return "\n".join([",".join(rows[0]), *lines, ""])
