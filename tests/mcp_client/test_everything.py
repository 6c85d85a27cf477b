"""Against the protocol's own reference server, from npm."""

import os
import shutil
import socket
import subprocess

import pytest

from tests.doubles.gemini import call
from tests.driving import results, run_goal

PACKAGE = "@modelcontextprotocol/server-everything@2026.8.31"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    command = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", "--prefix"]
    subprocess.run([*command, folder, PACKAGE], check=True, timeout=170)
    return str(folder / "node_modules/.bin/mcp-server-everything")


@pytest.fixture(params=["stdio", "streamableHttp", "sse"])
def entry(request, program):
    if request.param == "stdio":
        yield {"command": program, "args": ["stdio"]}
        return
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"PORT": str(port)}
    with subprocess.Popen(
        [program, request.param], env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any(str(port) in line for line in server.stderr), "the server did not start"
            kind, path = ("sse", "sse") if request.param == "sse" else ("http", "mcp")
            yield {"type": kind, "url": f"http://127.0.0.1:{port}/{path}"}
        finally:
            server.kill()


async def test_its_tools_are_declared_called_and_held_for_approval(gemini, folder, config, entry):
    gemini.script(
        [call("all__echo", message="héllo"), call("all__get-sum", a=20, b=22)],
        call("all__get-sum", a="x"),
        call("all__get-tiny-image"),
        call("all__get-structured-content", location="Chicago"),
        call("all__trigger-long-running-operation", duration=60, steps=2),
        call("all__echo", message="still here"),
        call("all__toggle-simulated-logging"),
    )
    path = config(all=entry | {"timeout": 5})
    state = await run_goal(folder, "gemini-3.8-flash", mcp_config=path)
    echo, total, wrong, _, weather, slow, again, _ = results(state)
    assert (gemini.refusals, echo, again) == ([], "Echo: héllo", "Echo: still here")
    assert "42" in total and wrong.startswith("Error: ") and weather.count("humidity") == 1
    assert state.calls[3].outcome.attachments[0].data.startswith(b"\x89PNG")
    assert "did not answer within 5 seconds" in slow
    assert state.waiting_for.call.name == "all__toggle-simulated-logging"
