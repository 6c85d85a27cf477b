"""The page in a real Chromium, against the real service. Skipped where there is no browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.conftest import hold  # noqa: F401
from tests.server.serving import KEY, in_thread

_NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
]


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, so it must not outlive the module."""
    path = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_NO_BACKGROUND_TRAFFIC)


@pytest.fixture
def url(gemini, folder):
    with in_thread(folder) as address:
        yield address


@pytest.fixture
def blank(browser, url):
    """A tab that fails the test if it throws, breaks the security policy or calls another host."""
    faults = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        tab.on("request", lambda sent: url in sent.url or faults.append(sent.url))
        yield tab
    assert faults == []


@pytest.fixture
def page(blank, url):
    blank.goto(f"{url}/#key={KEY}")
    expect(blank.locator("#show-tools")).to_contain_text("all")
    return blank
