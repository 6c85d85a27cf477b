"""The user stays in control of a run."""

from playwright.sync_api import expect

from tests.doubles.gemini import Raw, call, chunk, error, event
from tests.page.acting import another_tab, button, confirming, run, run_to_end, status


def write(name, content="text"):
    return call("write_file", file_path=name, content=content)


def test_a_question_is_asked_again_after_stop_and_resume(page, gemini, folder):
    gemini.script(write("a"), "Done.")
    page.locator("#ask").check()
    run(page, "Write")
    status(page, "paused")
    button(page, "Stop").click()
    button(page, "Resume").click()
    button(page, "Approve").click()
    status(page, "completed")
    assert (folder / "a").exists()


def test_new_choices_hold_on_resume_and_the_failure_is_gone(page, gemini):
    offered = []
    gemini.respond = lambda body: error(400, "Not now")
    run(page, "Write")
    status(page, "failed")
    page.locator("#ask").check()
    page.locator("#show-tools").click()
    page.get_by_label("Calculator").uncheck()
    gemini.respond = lambda body: offered.append(str(body["tools"])) or write("a")
    button(page, "Resume").click()
    status(page, "paused")
    assert "'calculator'" not in offered[0]
    expect(page.locator(".callout.bad")).to_have_count(0)
    expect(page.locator("#runs")).to_contain_text("Needs approval")


def test_ask_stays_on_in_every_tab(page):
    earlier = another_tab(page)
    page.locator("#ask").check()
    later = another_tab(page)
    for tab in (earlier, later, page):
        expect(tab.locator("#ask")).to_be_checked()


def test_always_approve_is_shown_and_can_be_taken_back(page, gemini):
    gemini.script(write("a"), write("b"), "Done.", write("c"))
    page.locator("#ask").check()
    run(page, "Write")
    button(page, "Always approve").click()
    status(page, "completed")
    expect(page.locator("#always")).to_contain_text("Always approved: Write files")
    button(page, "Ask again").click()
    expect(page.locator("#always")).to_be_empty()
    run(page, "Another")
    status(page, "paused")


def test_always_approve_can_be_taken_back_in_mid_run(page, hold, folder):
    model = hold(write("a"), write("b"), "Done.", at=1)
    page.locator("#ask").check()
    run(page, "Write")
    button(page, "Always approve").click()
    model.reached()
    button(page, "Ask again").click()
    expect(page.locator("#always")).to_be_empty()
    model.release()
    expect(page.locator(".approval h3")).to_have_text("Write b?")
    assert not (folder / "b").exists()


def test_a_second_click_on_stop_does_not_send_the_draft(page, hold):
    hold("Done.")
    run(page, "Wait")
    status(page, "running")
    page.locator("#goal").fill("A draft")
    button(page, "Stop").click()
    status(page, "cancelled")
    page.mouse.down()
    page.mouse.up()
    page.evaluate("fetch('runs').then(() => {})")
    expect(page.locator("#goal")).to_have_value("A draft")
    expect(page.locator(".run")).to_have_count(1)


def test_an_earlier_turn_that_is_resumed_can_be_stopped(page, gemini, hold):
    gemini.script(error(400, "Not now"), "Second.")
    run(page, "First")
    status(page, "failed")
    run_to_end(page, "Second")
    hold("Done.")
    button(page, "Resume").click()
    button(page, "Stop").click()
    expect(page.locator(".run").first).to_have_attribute("data-status", "cancelled")


def test_seven_tabs_on_running_runs_all_work(page, hold):
    model = hold("Done.")
    tabs = [page, *(another_tab(page) for _ in range(6))]
    for number, tab in enumerate(tabs):
        run(tab, f"Goal {number}")
        status(tab, "running")
    button(tabs[-1], "Stop").click()
    status(tabs[-1], "cancelled")
    model.release()
    for tab in tabs[:-1]:
        expect(tab.locator(".prose")).to_have_text("Done.")


def test_approve_and_deny_are_both_in_reach_on_a_phone(page, gemini):
    page.set_viewport_size({"width": 360, "height": 640})
    gemini.script(write("a", "line\n" * 80))
    page.locator("#ask").check()
    run(page, "Write")
    status(page, "paused")
    is_on_top = """(each) => {
        const { x, y, width, height } = each.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) === each;
    }"""
    assert all(button(page, name).evaluate(is_on_top) for name in ("Approve", "Deny"))


def test_text_that_arrives_in_many_small_pieces_is_whole(page, gemini):
    text = "".join(f"word{n % 7} " for n in range(500))
    pieces = [event(chunk({"text": letter})) for letter in text]
    gemini.script(Raw([1.0, *pieces, 3.0, event(chunk({"text": "End."}, finish="STOP"))]))
    run(page, "Talk")
    expect(page.locator(".draft")).to_have_text(text)
    expect(page.locator(".prose")).to_have_text(f"{text}End.")


def test_past_runs_are_searched_and_one_is_deleted(page, gemini):
    gemini.script("About tea.", "About jam.")
    for goal in ("First", "Second"):
        page.locator("#new-run").click()
        run_to_end(page, goal)
    page.get_by_label("Search past runs").fill("TEA")
    expect(page.locator("#runs .run-goal")).to_have_text(["First"])
    page.get_by_label("Search past runs").fill("")
    expect(page.locator("#runs li")).to_have_count(2)
    button(confirming(page), "Delete this run").click()
    expect(page.locator("#runs .run-goal")).to_have_text(["First"])


def test_the_reference_loads_nothing_from_elsewhere(blank, url):
    blank.goto(f"{url}/docs")
    expect(blank.get_by_role("heading", name="POST /runs/{run_id}/refresh")).to_be_visible()
