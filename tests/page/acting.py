"""What a person does at the page."""

from playwright.sync_api import expect

from tests.server.serving import KEY


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def status(page, word):
    expect(page.locator(".run").last).to_have_attribute("data-status", word)


def confirming(page):
    page.once("dialog", lambda dialog: dialog.accept())
    return page


def downloaded(page, target):
    with page.expect_download() as download:
        target.click()
    return download.value.path().read_bytes()


def drop(page, files):
    """`files` are pairs of a name and a text."""
    page.evaluate(
        """(files) => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        files,
    )


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url.replace("#", f"#key={KEY}&") if "#" in page.url else f"{page.url}#key={KEY}")
    expect(tab.locator("#show-tools")).to_contain_text("Tools:")
    return tab


def run(page, goal):
    page.locator("#goal").fill(goal)
    page.keyboard.press("Enter")


def run_to_end(page, goal):
    run(page, goal)
    expect(page.locator(".run").last.locator(".goal")).to_have_text(goal)
    status(page, "completed")
