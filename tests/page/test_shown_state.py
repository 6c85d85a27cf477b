"""The page shows nothing false, and loses nothing."""

import os

import pytest
from playwright.sync_api import expect

from tests.doubles.gemini import call
from tests.page.acting import (
    another_tab,
    button,
    confirming,
    downloaded,
    drop,
    run,
    run_to_end,
    status,
)
from tests.server.serving import eventually


def command(text):
    return call("run_command", command=text)


def test_a_run_stopped_in_mid_script_shows_its_changes_with_undo(page, gemini, folder):
    (folder / "a.txt").write_text("mine")
    gemini.script(command("rm a.txt; echo deleting; sleep 60"))
    run(page, "Tidy up")
    expect(page.locator(".activity")).to_contain_text("s: deleting")
    button(page, "Stop").click()
    expect(page.locator(".change")).to_contain_text("a.txtdeleted")
    button(page, "Undo").click()
    eventually((folder / "a.txt").exists)


def test_an_old_runs_file_is_shown_and_downloaded_as_it_left_it(page, gemini, folder):
    gemini.script(call("write_file", file_path="r.md", content="# As it was"), "Done.")
    run_to_end(page, "Write")
    (folder / "r.md").write_text("# Today's")
    page.reload()
    expect(page.locator(".report")).to_have_text("As it was")
    assert downloaded(page, button(page, "Download r.md")) == b"# As it was"


def test_a_conversation_opens_whole_and_goes_on_from_its_last_turn(page, gemini):
    gemini.respond = lambda body: (
        f"Saw three: {'three' in str(body['contents'])}\n\n" + "More.\n\n" * 25
    )
    for goal in ("one", "two", "three"):
        run_to_end(page, goal)
    page.locator("#new-run").click()
    page.locator("#runs a", has_text="one").click()
    expect(page.locator(".goal")).to_have_text(["one", "two", "three"])
    run_to_end(page, "four")
    expect(page.locator(".answer").last).to_contain_text("Saw three: True")
    page.locator("#runs a", has_text="three").click()
    page.reload()
    expect(page.locator(".goal", has_text="three")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("link", "goals"), [("#new-run", ["three"]), ("#runs li:last-child a", ["one", "three"])]
)
def test_a_goal_sent_straight_after_a_link_goes_where_the_link_leads(page, gemini, link, goals):
    gemini.respond = lambda body: "Done."
    run_to_end(page, "one")
    page.locator("#new-run").click()
    run_to_end(page, "two")
    expect(page.locator("#runs li")).to_have_count(2)
    page.locator("#goal").fill("three")
    # Both happen in one task, so the goal is sent before the page hears of the new address.
    page.locator(link).evaluate("(link) => { link.click(); composer.requestSubmit(); }")
    expect(page.locator(".goal")).to_have_text(goals)


def test_a_partial_undo_names_what_is_left_and_can_be_forced(page, gemini, folder):
    gemini.script(command("echo 1 > a; echo 2 > b"), "Done.")
    run_to_end(page, "Write")
    (folder / "b").write_text("edited")
    button(page, "Undo").click()
    expect(page.locator(".undo-report")).to_contain_text("Left alone b")
    page.reload()
    expect(page.locator(".changes")).to_contain_text("partly undone")
    expect(page.locator(".undo-report")).to_have_text("Not restored: b.")
    button(confirming(page), "Undo the rest anyway…").click()
    expect(page.locator(".changes-head h3")).to_have_text("2 changes, undone")
    assert not list(folder.iterdir())


def test_a_slow_double_click_undoes_once(page, gemini, folder):
    gemini.script(command("echo 1 > a"), "Done.")
    run_to_end(page, "Write")
    button(page, "Undo").click()
    expect(page.locator(".undo-report")).to_contain_text("Undone")
    with page.expect_request(lambda sent: True) as first:
        page.mouse.down()
        page.mouse.up()
        page.evaluate("fetch('health')")
    assert "undo" not in first.value.url and not (folder / "a").exists()


def test_an_upload_asks_about_a_file_that_a_running_script_makes(page, gemini, folder):
    gemini.script(command("touch began; sleep 1.5; echo made > new.txt"), "Done.")
    run(page, "Make")
    eventually((folder / "began").exists)
    with page.expect_event("dialog") as asked:
        drop(page, [["new.txt", "uploaded"]])
    asked.value.dismiss()
    assert "new.txt" in asked.value.message and (folder / "new.txt").read_text() == "made\n"


def test_two_dropped_files_of_one_name_are_both_kept(page, folder):
    drop(page, [["data.csv", "jan"], ["data.csv", "feb"]])
    expect(page.locator("#toasts")).to_contain_text("Added")
    assert {p.name: p.read_text() for p in folder.iterdir()} == {
        "data.csv": "jan",
        "data (2).csv": "feb",
    }


def test_a_dropped_folder_arrives_but_for_a_name_that_cannot_be_read(page, folder, tmp_path):
    (source := tmp_path / "scans").mkdir()
    for name in ("a.txt", os.fsdecode(b"caf\xe9.txt"), "z.txt"):
        (source / name).write_text("text")
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(source)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "dragOver", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": data})
    expect(page.locator(".toast.bad")).to_contain_text("Could not add scans/")
    assert sorted(path.name for path in (folder / "scans").iterdir()) == ["a.txt", "z.txt"]


def test_a_folder_can_be_picked(page, folder, tmp_path):
    (tmp_path / "jan/in").mkdir(parents=True)
    (tmp_path / "jan/in/a.txt").write_text("a")
    page.locator("#folder-picker").set_input_files(tmp_path / "jan")
    expect(page.locator("#toasts")).to_contain_text("Added jan/in/a.txt")


def test_verify_gives_one_current_result_and_marks_stale_figures(page, gemini, folder):
    (folder / "p.txt").write_text("price 1234.56\n")
    gemini.script(call("get_file_content", file_path="p.txt"), command("touch x"), "It is 1234.56.")
    run_to_end(page, "Price?")
    button(page, "Verify").click()
    expect(page.locator(".verdict")).to_have_text("1 still holds")
    (folder / "p.txt").write_text("price 99.50\n")
    button(page, "Verify").click()
    expect(page.locator(".verdict")).to_have_text("1 stale")
    expect(page.locator(".prose .number")).to_have_attribute("aria-label", "1234.56, traced, stale")
    button(page, "Undo").click()
    expect(page.locator(".verdict")).to_have_count(0)
    expect(page.locator("[data-stale]")).to_have_count(0)


def test_numbers_whose_sources_did_not_load_are_called_unchecked(page, gemini):
    gemini.script(call("calculator", expression="1234 * 5"), "It is 6170.")
    page.route("**/answer", lambda route: route.abort(), times=1)
    run_to_end(page, "What is 1234 * 5?")
    expect(page.locator(".ending")).to_contain_text("unchecked")
    button(page, "Try again").click()
    expect(page.locator(".prose .number")).to_have_text("6170")


def test_a_conversation_that_did_not_load_can_be_tried_again(page, gemini):
    gemini.script("Hello.")
    page.route("**/conversation", lambda route: route.abort(), times=1)
    run(page, "Hi")
    button(page, "Try again").click()
    expect(page.locator(".prose")).to_have_text("Hello.")


def test_the_stamp_counts_assumptions(page, gemini):
    gemini.respond = lambda body: (
        "It is 1139.85."
        if len(body["contents"]) > 1
        else call("calculator", expression="1234 * 0.9237")
    )
    run_to_end(page, "Convert 1234 dollars to euros")
    expect(page.locator(".stamp")).to_have_text("1 of 1 assumed")


def test_a_huge_change_has_its_true_count_and_few_lines_on_the_page(page, gemini):
    gemini.script(command("seq -f 'line number %g' 60000 > big.log"), "Done.")
    run_to_end(page, "Write")
    expect(page.locator(".count.added")).to_have_text("+60,000")
    expect(page.locator(".diff > div")).to_have_count(500)


def test_a_removed_empty_folder_is_listed_in_both_panels(page, gemini, folder):
    (folder / "empty").mkdir()
    gemini.script(command("rmdir empty"), "Done.")
    run_to_end(page, "Tidy up")
    expect(page.locator(".changes-head h3")).to_have_text("1 change")
    expect(page.locator(".receipt")).to_contain_text("emptydeleted")


def test_a_second_tab_learns_of_an_undo_and_a_follow_up(page, gemini):
    gemini.script(command("touch a"), "Done.", "Again.")
    run_to_end(page, "Write")
    other = another_tab(page)
    expect(button(other, "Undo")).to_be_visible()
    button(page, "Undo").click()
    expect(other.locator(".changes-head h3")).to_have_text("1 change, undone")
    run(page, "More")
    status(page, "completed")
    expect(other.locator(".prose").last).to_have_text("Again.")
