"""What a person does at the page."""

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def run(page, goal):
    page.locator("#goal").fill(goal)
    page.keyboard.press("Enter")


def run_to_end(page, goal):
    run(page, goal)
    expect(page.locator(".run").last).to_have_attribute("data-status", "completed")
