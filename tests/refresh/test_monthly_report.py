import json
from decimal import Decimal

import openpyxl
import pytest

from tallystick import Agent
from tests.doubles.gemini import call
from tests.refresh.monthly import REGIONS, steps, write_month

TO_JUNE = ("--with", "may.xlsx=june.xlsx", "--with", "may.csv=june.csv")
OUTPUTS = ("report.md", "by_region.xlsx", "sales.png")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def refresh(tally, *args):
    done = tally("refresh", "--json", *args)
    return done.returncode, json.loads(done.stdout)


def test_three_later_months_equal_an_independent_computation(may, folder, tally):
    previous, charts = "may", {(folder / "sales.png").read_bytes()}
    for seed, (month, leader) in enumerate(
        [("june", "North"), ("july", "South"), ("aug", "North")]
    ):
        true = write_month(folder, month, seed + 2, leader)
        swaps = [f"--with={previous}.{kind}={month}.{kind}" for kind in ("xlsx", "csv")]
        status, result = refresh(tally, *swaps)
        assert result["answer"] == true.answer()
        assert (folder / "report.md").read_text() == true.report()
        saved = list(openpyxl.load_workbook(folder / "by_region.xlsx").active.values)[1:]
        assert {r: (Decimal(str(sales)), n) for r, sales, n in saved} == {
            r: (true.sales[r], true.orders[r]) for r in REGIONS
        }
        charts.add((folder / "sales.png").read_bytes())
        doubted = [] if leader == "North" else ["North sold the most."]
        assert [each["text"] for each in result["review"]] == doubted
        assert status == (4 if doubted else 0)
        assert all(number["source"] for number in result["numbers"])
        assert tally("verify").returncode == 0
        previous = month
    assert len(charts) == 4


def test_with_nothing_changed_it_changes_nothing(may, folder, tally):
    before = contents(folder)
    status, result = refresh(tally)
    assert (status, result["updates"], result["review"], result["changes"]) == (0, [], [], [])
    assert result["usage"] == {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0}
    assert contents(folder) == before


def test_a_dry_run_shows_old_and_new_and_writes_nothing(may, folder, tally):
    june = write_month(folder, "june", 2)
    before, runs = contents(folder), tally("runs").stdout
    done = tally("refresh", "--dry-run", *TO_JUNE)
    assert f"report.md: ${may.costs:,.2f} → ${june.costs:,.2f}" in done.stdout
    assert "Would be modified: sales.png" in done.stdout
    assert (contents(folder), tally("runs").stdout) == (before, runs)


def test_it_is_undone_and_then_done_again(may, folder, tally):
    june = write_month(folder, "june", 2)
    before = contents(folder)
    first = refresh(tally, *TO_JUNE)[1]
    assert {each["path"] for each in first["changes"]} == set(OUTPUTS)
    assert f"~ row 2 (North), sales: {may.sales['North']} → " in tally("show").stdout
    assert tally("undo").returncode == 0 and contents(folder) == before
    again = refresh(tally, *TO_JUNE)[1]
    assert (again["refreshed_from"], again["updates"]) == (
        first["refreshed_from"],
        first["updates"],
    )
    assert (folder / "report.md").read_text() == june.report()


def test_a_file_changed_in_place_needs_no_swap(may, folder):
    later = write_month(folder, "may", 9)
    with Agent(workspace=folder) as agent:
        result = agent.refresh_sync()
        assert agent.refresh_sync(result).updates == []
    assert (result.answer, result.review) == (later.answer(), [])
    assert (folder / "report.md").read_text() == later.report()


def test_a_column_that_is_gone_is_named_and_no_file_changes(may, folder, tally):
    write_month(folder, "june", 2)
    costs = folder / "june.csv"
    costs.write_bytes(costs.read_bytes().replace(b"Betrag", b"Umsatz"))
    before = contents(folder)
    done = tally("refresh", *TO_JUNE)
    assert done.returncode == 1 and "Betrag" in done.stderr and "No file was changed" in done.stderr
    assert contents(folder) == before
    assert refresh(tally, "--with", "may.xlsx=june.xlsx")[0] == 0


def test_a_new_row_and_a_missing_one_go_to_review(may, folder, tally):
    write_month(folder, "june", 2, regions=("North", "South", "West"))
    status, result = refresh(tally, *TO_JUNE)
    review = " ".join(f"{each['text']} {each['reason']}" for each in result["review"])
    assert status == 4 and "West" in review and "East" in review
    assert "West" in tally("show", "--html").stdout.split("<h2>")[1]
    # The sum was of three named rows, so it can't be given for today's.
    assert f"${may.total:,.2f}" in result["answer"] and f"${may.total:,.2f}" in review


def test_edits_to_a_report_are_kept(may, folder, tally):
    june = write_month(folder, "june", 2)
    report = folder / "report.md"
    report.write_text(may.report() + "\nChecked by the board.\n")
    status, result = refresh(tally, *TO_JUNE)
    assert status == 4 and [each["where"] for each in result["review"]] == ["report.md"]
    assert report.read_text() == may.report() + "\nChecked by the board.\n"
    refresh(tally, "--include-edited")
    assert report.read_text() == june.report() + "\nChecked by the board.\n"
    july = write_month(folder, "july", 3)
    refresh(tally, "--with", "june.xlsx=july.xlsx", "--with", "june.csv=july.csv")
    assert report.read_text() == july.report() + "\nChecked by the board.\n"


@pytest.mark.parametrize(
    ("swap", "cause"),
    [
        ("april.csv=may.csv", "did not read april.csv; it read may.csv and may.xlsx"),
        ("may.csv=june.csv", "june.csv is not a file"),
        ("may.csv=../june.csv", "outside"),
        ("may.csv", "OLD=NEW"),
    ],
)
def test_a_bad_swap_is_refused_with_its_cause(may, tally, swap, cause):
    done = tally("refresh", "--with", swap)
    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.parametrize("words", ["the report", "report.md", "face", "feed now"])
def test_other_words_after_refresh_are_a_goal(tally, gemini, words):
    gemini.script("Done.")
    assert (
        json.loads(tally("--json", "refresh", *words.split()).stdout)["goal"] == f"refresh {words}"
    )


def test_a_follow_up_of_a_refresh_has_the_first_runs_model(folder, tally, gemini):
    may = write_month(folder, "may", 1)
    *calls, answer = steps(may)
    gemini.script(*(call(each.name, **each.args) for each in calls), answer, "Yes.")
    assert tally("Make the report.").returncode == 0
    write_month(folder, "may", 2)
    refreshed = refresh(tally)[1]
    result = json.loads(tally("--json", "--continue", "Is it done?").stdout)
    assert (result["answer"], result["parent_run_id"]) == ("Yes.", refreshed["run_id"])
