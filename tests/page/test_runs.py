"""Running, reloading, approving, stopping and undoing, as a person at the page does."""

from playwright.sync_api import expect

from tests.doubles.gemini import call, steps_so_far
from tests.page.acting import button, run, run_to_end
from tests.server.serving import KEY

WRITE = call("write_file", file_path="note.txt", content="new words\n")


def test_a_run_shows_its_calls_its_answer_and_where_each_number_came_from(page, gemini):
    answer = "It is **427.05**, up 18.2% on last year."
    gemini.script(call("calculator", expression="15% of 2847"), answer, answer)
    run_to_end(page, "What is 15% of 2847?")

    expect(page.locator(".timeline .notch")).to_have_text("Calculate15% of 2847= 427.05")
    expect(page.locator(".prose strong")).to_have_text("427.05")
    expect(page.locator(".prose .number.untraced")).to_have_text("18.2%")
    expect(page.locator(".receipt")).to_contain_text("1 of 2 untraced")
    expect(page.locator(".receipt .total")).to_contain_text("$0.000")
    page.locator(".prose .number.traced").click()
    expect(page.locator("#source .detail")).to_have_text("15% of 2847")
    button(page, "Show the call").click()
    expect(page.locator(".call-body")).to_contain_text('"exact": true')


def test_reloading_in_mid_run_carries_on_with_each_call_once(page, hold):
    model = hold(call("calculator", expression="6 * 7"), "It is 42.", at=1)
    run(page, "Multiply")
    model.reached()
    expect(page.locator(".notch")).to_have_count(1)
    page.reload()
    expect(page.locator(".run")).to_have_attribute("data-status", "running")
    model.release()

    expect(page.locator(".prose")).to_have_text("It is 42.")
    expect(page.locator(".notch")).to_have_count(1)
    assert model.waiting == 1


def test_a_write_waits_for_approval_also_across_a_reload(page, gemini, folder):
    gemini.script(WRITE, "Saved.")
    page.get_by_label("Ask before changes").check()
    run(page, "Write a note")
    expect(page.locator(".approval .added")).to_contain_text("new words")
    page.reload()
    expect(page.locator(".approval")).to_be_visible()
    assert not (folder / "note.txt").exists()
    button(page, "Approve").click()

    expect(page.locator(".prose")).to_have_text("Saved.")
    assert (folder / "note.txt").read_text() == "new words\n"


def test_a_denial_gives_the_model_its_reason(page, gemini, folder):
    gemini.script(WRITE, "Left alone.")
    page.get_by_label("Ask before changes").check()
    run(page, "Write a note")
    page.get_by_label("Reason for denying").fill("wrong file")
    page.keyboard.press("Enter")

    expect(page.locator(".prose")).to_have_text("Left alone.")
    expect(page.locator(".gist")).to_have_text("denied")
    assert "wrong file" in str(gemini.requests[-1]["contents"][-1])
    assert not (folder / "note.txt").exists()


def test_a_change_has_a_diff_a_download_an_undo_and_a_redo(page, gemini, folder):
    note = folder / "note.txt"
    note.write_text("old words\n")
    gemini.script(WRITE, "Saved.")
    run_to_end(page, "Write a note")
    expect(page.locator(".change .diff .removed")).to_contain_text("old words")
    with page.expect_download() as saved:
        button(page, "Download note.txt").click()
    assert saved.value.path().read_text() == "new words\n"

    button(page, "Undo").click()
    expect(page.locator(".undo-report")).to_contain_text("Undone")
    assert note.read_text() == "old words\n"
    button(page, "Redo").click()
    expect(page.locator(".undo-report")).to_contain_text("Redone")
    assert note.read_text() == "new words\n"

    note.write_text("my own words\n")
    button(page, "Undo").click()
    expect(page.locator(".undo-report")).to_contain_text("Left alone note.txt")
    assert note.read_text() == "my own words\n"


def test_a_stopped_run_can_be_resumed(page, hold):
    model = hold("Finished after all.")
    run(page, "Take your time")
    model.reached()
    button(page, "Stop").click()
    expect(page.locator(".run")).to_have_attribute("data-status", "cancelled")
    model.release()
    button(page, "Resume").click()
    expect(page.locator(".prose")).to_have_text("Finished after all.")


def test_a_follow_up_joins_the_conversation_and_past_runs_open_again(page, gemini):
    gemini.script("First answer.", "Second answer.")
    run_to_end(page, "First goal")
    run(page, "Second goal")
    expect(page.locator(".prose")).to_have_text(["First answer.", "Second answer."])
    assert steps_so_far(gemini.requests[-1]) == 1

    page.get_by_role("link", name="New goal").click()
    expect(page.locator(".run")).to_have_count(0)
    page.get_by_role("link", name="First goal").click()
    expect(page.locator(".prose")).to_have_text(["First answer.", "Second answer."])


def test_verify_names_the_file_that_changed(page, gemini, folder):
    (folder / "bill.txt").write_text("Due: 1234.56\n")
    gemini.script(call("get_file_content", file_path="bill.txt"), "1,234.56 is due.")
    run_to_end(page, "What is due?")
    (folder / "bill.txt").write_text("Due: 99.10\n")
    button(page, "Verify").click()
    expect(page.locator(".findings")).to_contain_text("1,234.56 is stale: bill.txt changed")


def test_verify_gives_the_reason_as_text(page, gemini, folder):
    (folder / "dues.csv").write_text("who,due\n<b>Ann</b>,1234.56\nBob,17.25\n")
    gemini.script(call("get_file_content", file_path="dues.csv"), "Ann owes 1,234.56.")
    run_to_end(page, "What is due?")
    (folder / "dues.csv").write_text("who,due\nBob,17.25\n")
    button(page, "Verify").click()
    expect(page.locator(".findings")).to_contain_text("changed; the row for <b>Ann</b> is gone")


def test_a_tool_that_is_switched_off_is_not_offered(page, gemini):
    gemini.script("Done.")
    page.locator("#show-tools").click()
    page.get_by_label("Write files").uncheck()
    page.reload()
    run_to_end(page, "Look around")
    offered = [each["name"] for each in gemini.requests[0]["tools"][0]["functionDeclarations"]]
    assert "write_file" not in offered
    assert "get_file_content" in offered


def test_a_wrong_key_is_asked_for_again_and_a_right_one_leaves_the_address(blank, url):
    blank.goto(f"{url}/#key=wrong")
    expect(blank.locator("#key-problem")).to_contain_text("did not accept")
    blank.get_by_label("Service key").fill(KEY)
    blank.keyboard.press("Enter")
    expect(blank.locator("#show-tools")).to_contain_text("all")
    assert "key" not in blank.url
