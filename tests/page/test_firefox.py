"""The main paths in Debian's Firefox. Playwright can't drive it, so this speaks BiDi itself."""

import asyncio
import itertools
import json
import shutil
import socket
import subprocess

import aiohttp
import pytest

from tests.doubles.gemini import call
from tests.refresh.monthly import steps, write_month
from tests.server.serving import KEY, eventually

# Whatever else Firefox would fetch goes to a closed port on this machine.
_PREFERENCES = {"network.proxy.type": 1, "network.trr.mode": 5} | {
    f"network.proxy.{scheme}{part}": value
    for scheme in ("http", "ssl")
    for part, value in (("", "127.0.0.1"), ("_port", None))
}
_FIND = """(selector, text) => new Promise((resolve) => {
    const look = () => {
        const all = [...document.querySelectorAll(selector)];
        const found = all.find((each) => each.checkVisibility() && each.textContent.includes(text));
        if (!found) return setTimeout(look, 30);
        found.scrollIntoView({ block: "center" });
        window.wasClicked = false;
        found.addEventListener("click", () => (window.wasClicked = true), { once: true });
        resolve(found);
    };
    look();
})"""


class Tab:
    def __init__(self, line):
        self._socket, self._ids, self.context = line, itertools.count(1), None

    async def send(self, method, **params):
        asked = next(self._ids)
        await self._socket.send_json({"id": asked, "method": method, "params": params})
        while (reply := await self._socket.receive_json(timeout=40)).get("id") != asked:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    async def find(self, selector, text=""):
        found = await self._evaluate(f"({_FIND})({json.dumps(selector)}, {json.dumps(text)})")
        return {"sharedId": found["sharedId"]}

    async def click(self, selector, text=""):
        """A page that is still growing may move the element from under the pointer."""
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        for _ in range(5):
            origin = {"type": "element", "element": await self.find(selector, text)}
            move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
            await self._act("pointer", [move, *press])
            if (await self._evaluate("window.wasClicked"))["value"]:
                return
        pytest.fail(f"No click reached {selector}")

    async def _evaluate(self, expression):
        target = {"context": self.context}
        reply = await self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        return reply["result"]

    async def type(self, text):
        kinds = ("keyDown", "keyUp")
        await self._act("key", [{"type": kind, "value": key} for key in text for kind in kinds])

    async def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        await self.send("input.performActions", context=self.context, actions=[source])


@pytest.fixture
def firefox(tmp_path):
    """Gives the address of its remote control."""
    if not (path := shutil.which("firefox-esr")):
        pytest.skip("Firefox is not installed")
    (profile := tmp_path / "profile").mkdir()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        values = {name: value or closed.getsockname()[1] for name, value in _PREFERENCES.items()}
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in values.items())
        (profile / "user.js").write_text("".join(lines))
        argv = [path, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(
            argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                announced = profile / "WebDriverBiDiServer.json"
                server = json.loads(
                    eventually(lambda: announced.exists() and announced.read_text())
                )
                yield f"ws://127.0.0.1:{server['ws_port']}/session"
            finally:
                process.terminate()


def test_a_report_is_approved_explained_refreshed_and_undone(firefox, url, gemini, folder):
    may = write_month(folder, "may", 1)
    *calls, answer = steps(may)
    gemini.script(*(call(each.name, **each.args) for each in calls), answer)

    async def use(tab):
        await tab.send("session.new", capabilities={})
        tab.context = (await tab.send("browsingContext.create", type="tab"))["context"]
        address = f"{url}/#key={KEY}"
        await tab.send(
            "browsingContext.navigate", context=tab.context, url=address, wait="complete"
        )
        await tab.click("#ask")
        await tab.click("#goal")
        await tab.type("Make the report\ue007")
        for name in ("by_region.xlsx", "sales.png", "report.md"):
            await tab.find(".approval h3", name)
            await tab.click(".approval .primary")
        await tab.find(".picture img")
        await tab.click(".answer .number")
        await tab.click("#source button", "Follow it to its rows")
        await tab.find(".panel", "went into it")
        await tab.click(".panel button", "Close")
        later = write_month(folder, "may", 2)
        await tab.click("button", "Refresh…")
        await tab.click(".panel .primary")
        await tab.find(".answer .prose", later.answer())
        await tab.find(".sheets", "cells changed")
        await tab.click(".changes-head button", "Undo")
        await tab.find(".undo-report", "Undone")

    async def connect():
        async with aiohttp.ClientSession() as session, session.ws_connect(firefox) as line:
            await use(Tab(line))

    asyncio.run(connect())
    assert (folder / "report.md").read_text() == may.report()
