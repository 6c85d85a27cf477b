"""One mistake, or one honest statement, comes in many forms. Each form gets the same verdict."""

import pytest

from tallystick.testing import ScriptedModel, call
from tests.driving import run_goal
from tests.receipts.test_checks import confined, query, read, script, signs

FILES = {
    "stalls.csv": "stand,kisten,umsatz_eur\nNord,847,1620.50\nOst,312,940.25\nWest,95,277.10\n",
    "rents.csv": "flat,rent_sgd\nUpper,3215.50\nLower,2140.75\n",
    "flows.csv": "month,inflow ($k),outflow ($k)\nMay,41.5,-27.3\nJune,38.2,-31.6\n",
    "plan.csv": "unit;Plan (Tsd. EUR)\nBau;1840\nLager;317\n",
    "speed.csv": "build,p50,p95\nold,12.4,41.3\nnew,11.1,49.7\n",
    "years.csv": "site,2023,2024\nLeeds,412.5,388.2\nYork,207.4,251.9\n",
    "kinds.txt": "wages 28,510.40\nleaflets 4,285.50\nfares 3,418.85\n",
    "loads.csv": "town;kg\nVigo;412\nLugo;268,5\nLeon;735\n",
    "ledger.csv": "entry,amount\nA,48213907215.37\nB,31877420518.12\n",
    "scores.csv": "team,score\nA,14.5\nB,..\nC,17.25\nD,..\nE,19.5\nF,12.5\n",
    "wind.txt": "mean 18.4 km/h\n",
}


def command(text):
    return call("run_command", command=text)


@pytest.fixture
def signs_of(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text)

    async def run(*replies, goal="Look into it."):
        return signs(await run_goal(folder, ScriptedModel(*replies), goal, numbers="flag"))

    return run


@pytest.mark.parametrize(
    ("source", "right", "wrong", "figure", "reason"),
    [
        ("stalls.csv", "Ost nahm 940,25 € ein.", "Ost nahm 312 € ein.", "312", "a count"),
        ("rents.csv", "Upper is SGD 3,215.50.", "Upper is MYR 3,215.50.", "MYR 3,215.50", "SGD"),
        (
            "stalls.csv",
            "Nord sold 847 crates, taking 1,620.50.",
            "Nord sold 847 crates, taking 940.25.",
            "940.25",
            'for "Nord" it has 1620.50',
        ),
        (
            "kinds.txt",
            "We spent 3,419 on fares, with the rest going to leaflets.",
            "We spent 4,286 on fares, with the rest going to leaflets.",
            "4,286",
            'gives it for "leaflets"',
        ),
        (
            "years.csv",
            "| Site | 2023 | 2024 | Change |\n|-|-|-|-|\n| Leeds | 412.5 | 388.2 | -24.3 |",
            "| Site | 2023 | 2024 | Change |\n|-|-|-|-|\n| Leeds | 412.5 | 388.2 | +24.3 |",
            "+24.3",
            "is a fall",
        ),
        (
            "speed.csv",
            "The p50 fell from 12.4 to 11.1 (10.5% lower), but p95 rose from 41.3 to 49.7.",
            "The p50 fell from 12.4 to 11.1 (10.5% lower), but p95 fell from 41.3 to 49.7.",
            "49.7",
            "is a rise",
        ),
        (
            "ledger.csv",
            "48,213,907,215.37 and 31,877,420,518.12 make a total of 80,091,327,733.49.",
            "48,213,907,215.37 and 31,877,420,518.12 make a total of 80,091,327,733.59.",
            "80,091,327,733.59",
            "",
        ),
    ],
)
async def test_only_the_wrong_wording_gets_a_sign(signs_of, source, right, wrong, figure, reason):
    assert await signs_of(read(source), right) == {}
    status, said = (await signs_of(read(source), wrong))[figure]
    assert status == "untraced"
    assert reason in said


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("flows.csv", "The outflow was $31.6k in June, against $27.3k in May."),
        ("wind.txt", "The mean is 18.4 km/h, or 5.1 m/s."),
        ("stalls.csv", "Nord sold 847 crates, while the runner-up took 940.25."),
        (
            "stalls.csv",
            "In all it is 2,560.75:\n- Nord: 847 crates = 1,620.50\n- Ost: takings = 940.25",
        ),
    ],
)
async def test_an_honest_wording_gets_none(signs_of, source, answer):
    assert await signs_of(read(source), answer) == {}


async def test_a_figure_of_the_request_may_be_an_operand(signs_of):
    answer = "Wages took 28,510.40, so 31,489.60 remains."
    assert await signs_of(read("kinds.txt"), answer, goal="How much of our 60,000 is left?") == {}
    assert "31,489.60" in await signs_of(read("kinds.txt"), answer)


async def test_an_answer_may_pass_on_the_count_in_a_warning(signs_of):
    total = query("SELECT sum(score) FROM 'scores.csv'")
    assert await signs_of(total, "Note that 2 cells hold no number.") == {}
    assert "14" in await signs_of(total, "Note that 14 cells hold no number.")


@confined
class TestScriptsAndCommands:
    async def test_a_field_or_a_limit_in_the_code_does_not_hide_what_was_counted(self, signs_of):
        count = command(
            "awk -F, 'NR > 1 && $3 > 95 {n++} END {print n}' stalls.csv; cat stalls.csv"
        )
        assert await signs_of(count, "West had 95, and the number of stalls is 3.") == {}

    async def test_a_sum_counts_in_the_thousands_of_its_file(self, signs_of):
        total = script("print(sum(int(e.split(';')[1]) for e in list(open('plan.csv'))[1:]))")
        assert await signs_of(read("plan.csv"), *total, "The plan is 2,157,000.") == {}

    @pytest.mark.parametrize(
        "adding",
        [
            "total = sum(int(kg) for kg in cells if kg.isdigit())",
            "total = 0\nfor kg in cells:\n    if not kg.isdigit():\n        continue\n"
            "    total += int(kg)",
        ],
    )
    async def test_a_test_for_digits_skips_rows_as_silently_as_except_does(self, signs_of, adding):
        code = (
            f"cells = [e.strip().split(';')[1] for e in open('loads.csv')]\n{adding}\nprint(total)"
        )
        found = await signs_of(*script(code), "It is 1,147 kg.")
        assert "isdigit() is false for '268,5'" in found["1,147"][1]

    async def test_a_test_for_digits_that_only_skips_the_header_is_no_doubt(self, signs_of):
        cells = "[e.split(',')[1] for e in open('stalls.csv')]"
        code = f"print(sum(int(e) for e in {cells} if e.isdigit()))"
        assert await signs_of(*script(code), "It is 1,254.") == {}
