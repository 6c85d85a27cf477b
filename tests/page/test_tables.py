"""Tables, the rows behind a number, and refreshing, for people who never open a terminal."""

import os
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.doubles.gemini import call
from tests.page.acting import button, downloaded, run, run_to_end, status
from tests.refresh.monthly import steps, write_month

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def may(page, gemini, folder):
    figures = write_month(folder, "may", 1)
    *calls, answer = steps(figures)
    calls[-1].args["content"] += "\n![Sales](sales.png) [The workbook](by_region.xlsx)\n"
    gemini.script(*(call(each.name, **each.args) for each in calls), answer)
    run_to_end(page, "Make the monthly report")
    return figures


def test_a_workbook_that_is_added_is_shown_with_its_sheets_as_text(page, tmp_path):
    book = openpyxl.Workbook()
    for row in (["A title"], [], ["name", "amount"], *([f"item {n}", n + 0.5] for n in range(450))):
        book.active.append(row)
    other = book.create_sheet("<b>x")
    for row in (["what", "count"], [MARKUP, 1], ["plain", 2]):
        other.append(row)
    book.save(tmp_path / "book.xlsx")
    page.locator("#picker").set_input_files(tmp_path / "book.xlsx")
    panel = page.locator(".panel")
    expect(panel).to_contain_text("the header is row 3")
    expect(panel).to_contain_text("200 of 450 rows")
    panel.locator("tbody tr").last.scroll_into_view_if_needed()
    expect(panel).to_contain_text("400 of 450 rows")
    button(page, "<b>x").click()
    expect(panel.locator("td").nth(1)).to_have_text(MARKUP)


def test_results_reports_and_charts_are_shown_in_place(page, may):
    page.locator(".notch", has_text="Query").first.locator("summary").click()
    expect(page.locator(".call-body th")).to_have_text(["Region", "sales", "orders"])
    expect(page.locator(".report img")).to_be_visible()
    assert (
        downloaded(page, page.locator(".report").get_by_label("Download by_region.xlsx"))[:2]
        == b"PK"
    )


def test_a_number_in_a_report_leads_to_its_rows(page, may):
    page.locator(".report .number", has_text=f"{may.sales['South']:,.2f}").click()
    button(page, "Follow it to its rows").click()
    expect(page.locator(".panel")).to_contain_text(f"{may.orders['South']} of the 140 rows")
    rows = downloaded(page, button(page, "Download all the rows")).splitlines()
    assert len(rows) == may.orders["South"] + 1


def test_a_refresh_is_previewed_and_then_made(page, may, folder):
    june = write_month(folder, "june", 2, "South")
    button(page, "Refresh…").click()
    for kind in ("csv", "xlsx"):
        page.get_by_label(f"In place of may.{kind}").select_option(f"june.{kind}")
    button(page, "Preview").click()
    expect(page.locator(".panel")).to_contain_text(f"${may.costs:,.2f} → ${june.costs:,.2f}")
    expect(page.locator(".panel .review")).to_contain_text("North sold the most.")
    assert may.report() in (folder / "report.md").read_text()
    button(page, "Refresh").click()
    expect(page.locator(".answer .prose")).to_have_text(june.answer())
    expect(page.locator(".run .review")).to_contain_text("North sold the most.")
    expect(page.locator(".sheets")).to_contain_text("6 cells changed")


def test_a_contradiction_is_told_by_more_than_colour(page, gemini, folder):
    (folder / "s.csv").write_text("region,sales\nNorth,120.50\nSouth,340.25\n")
    read = call("get_file_content", file_path="s.csv")
    gemini.respond = lambda body: (
        "North 340.25, South 120.50" if len(body["contents"]) > 1 else read
    )
    run_to_end(page, "Sales?")
    number = page.locator(".prose .number").first
    expect(number).to_have_attribute("aria-label", "340.25, contradicted")
    assert number.evaluate("(each) => getComputedStyle(each, '::after').content") == '"✗"'


def tab_to(page, name):
    named = "() => document.activeElement.ariaLabel ?? document.activeElement.textContent"
    for _ in range(150):
        page.keyboard.press("Tab")
        if page.evaluate(named).startswith(name):
            return page.keyboard.press("Enter")
    raise AssertionError(f"the keyboard never reached {name}")


def test_the_main_paths_work_by_keyboard_alone(page, may, folder):
    tab_to(page, f"${may.total:,.2f}")
    tab_to(page, "Follow it to its rows")
    expect(page.locator(".panel")).to_contain_text("went into it")
    page.keyboard.press("Escape")
    expect(page.locator(".panel")).to_have_count(0)
    tab_to(page, "Refresh…")
    expect(button(page, "Preview")).to_be_visible()
    tab_to(page, "Preview")
    expect(page.locator(".panel")).to_contain_text("No number changed")
    page.keyboard.press("Escape")
    expect(button(page, "Refresh…")).to_be_focused()
    tab_to(page, "Undo")
    expect(page.locator(".undo-report")).to_contain_text("Undone")
    tab_to(page, "Redo")
    expect(page.locator(".undo-report")).to_contain_text("Redone")


@pytest.mark.skipif("AXE_CORE" not in os.environ, reason="AXE_CORE must name an axe.min.js")
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_fault(page, may, gemini, theme):
    def faults():
        found = page.evaluate("axe.run().then((result) => result.violations)")
        return [(each["id"], each["nodes"][0]["html"][:150]) for each in found]

    page.emulate_media(color_scheme=theme)
    page.evaluate(Path(os.environ["AXE_CORE"]).read_text())
    expect(page.locator(".report img")).to_be_visible()
    assert faults() == []
    for opener, sign in (
        (button(page, "Refresh…"), "select"),
        (page.get_by_title("Open may.csv"), "table"),
    ):
        opener.click()
        expect(page.locator(f".panel {sign}").first).to_be_visible()
        assert faults() == []
        page.keyboard.press("Escape")
    gemini.script(call("write_file", file_path="a", content="text"))
    page.locator("#ask").check()
    run(page, "Write")
    status(page, "paused")
    assert faults() == []
