"""`tally mcp` as a real process, through the official client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from tallystick.sandbox.detection import detect


def connect(*args, mode="auto", **environment):
    command = ["-m", "tallystick", "mcp", *map(str, args)]
    server = StdioServerParameters(
        command=sys.executable, args=command, env=dict(os.environ) | environment
    )
    return Client(server, mode=mode)


async def call(client, name, **args):
    result = await client.call_tool(name, args)
    (block,) = result.content
    assert result.is_error == block.text.startswith("Error: ")
    return block.text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_without_a_workspace_it_serves_the_calculator_alone(mode, folder):
    async with connect(mode=mode, AGENT_WORKSPACE=str(folder)) as client:
        (tool,) = (await client.list_tools()).tools
        hints = tool.annotations
        assert tool.name == "calculator"
        assert (hints.read_only_hint, hints.idempotent_hint) == (True, True)
        assert (hints.destructive_hint, hints.open_world_hint) == (False, False)

        result = await client.call_tool("calculator", {"expression": "0.1 + 0.2"})
        expected = {"expression": "0.1 + 0.2", "result": 0.3, "text": "0.3", "exact": True}
        assert result.structured_content == json.loads(result.content[0].text) == expected

        result = await client.call_tool("calculator", {"expressions": ["2^64", "1/0"]})
        good, bad = result.structured_content["results"]
        assert (good["result"], result.is_error) == ("18446744073709551616", False)
        assert bad["error"].startswith("division by zero")

        assert await call(client, "calculate", expression="6 * 7") == "42"
        assert "Error: division by zero" in await call(client, "calculator", expression="1/0")
        assert "Error: missing required" in await call(client, "calculator")
        assert "Error: wrong arguments" in await call(client, "calculator", expressions=[[]])
        assert "Error: unknown tool" in await call(client, "get_files_info")


async def test_changes_are_confined_and_can_be_undone_while_it_runs(folder, tally):
    notes = folder / "notes.txt"
    notes.write_text("one\n")
    (folder.parent / "outside.txt").write_text("private")
    async with connect("-w", folder) as client:
        tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        changing = {name for name, hints in tools.items() if not hints.read_only_hint}
        assert changing == {
            "write_file",
            "edit_file",
            "run_python_file",
            "run_command",
            "save_table",
            "make_chart",
        }

        assert "outside" in await call(client, "get_file_content", file_path="../outside.txt")
        assert "Error" in await call(client, "write_file", file_path="../new.txt", content="x")
        assert not (folder.parent / "new.txt").exists()

        assert "one" in await call(client, "get_file_content", file_path="notes.txt")
        await call(client, "edit_file", file_path="notes.txt", old="one", new="two")
        await asyncio.gather(
            *(call(client, "write_file", file_path=f"{n}.txt", content="x") for n in range(3))
        )
        assert (notes.read_text(), len(list(folder.iterdir()))) == ("two\n", 4)
        shown = tally("show").stdout
        assert "notes.txt" in shown and "0 out, no cost" in shown
        assert tally("undo").returncode == 0
        assert (notes.read_text(), list(folder.iterdir())) == ("one\n", [notes])

        await call(client, "write_file", file_path="later.txt", content="x")
    newer, older = json.loads(tally("runs", "--json").stdout)
    assert newer["changes"] == [{"path": "later.txt", "kind": "created"}]
    assert (newer["status"], len(older["steps"])) == ("completed", 5)


async def test_keys_reach_neither_the_client_nor_the_journal(folder, tally):
    key = "key-0123456789abcdef"
    (folder / "log.txt").write_text(f"used {key}\n")
    async with connect("-w", folder, GEMINI_API_KEY=key) as client:
        assert "used [key hidden]" in await call(client, "get_file_content", file_path="log.txt")
        await call(client, "write_file", file_path="copy.txt", content="x")
        await client.call_tool("write_file", {"file_path": "copy.txt", "content": key})
    shown = tally("show", "--json").stdout
    assert "copy.txt" in shown
    assert key not in shown


async def test_a_script_is_confined_and_undoable_even_when_cancelled(folder, tally):
    if not detect().confines:
        pytest.skip("there is no sandbox here")
    (folder.parent / "outside.txt").write_text("private")
    (folder / "peek.py").write_text("print(open('../outside.txt').read())")
    (folder / "slow.py").write_text("import time; open('made', 'w').close(); time.sleep(25)")
    async with connect("-w", folder) as client:
        output = await call(client, "run_python_file", file_path="peek.py")
        assert "Errno" in output
        assert "private" not in output

        slow = asyncio.create_task(call(client, "run_python_file", file_path="slow.py"))
        while not (folder / "made").exists() and not slow.done():
            await asyncio.sleep(0.02)
        slow.cancel()
        await call(client, "write_file", file_path="after.txt", content="x")
    _, cancelled = json.loads(tally("runs", "--json").stdout)
    assert cancelled["status"] == "cancelled"
    assert tally("undo", cancelled["run_id"]).returncode == 0
    assert not (folder / "made").exists()


async def test_without_a_sandbox_a_script_needs_the_flag(folder):
    (folder / "hello.py").write_text("print('hello')")
    async with connect("-w", folder, TALLY_SANDBOX="none") as client:
        assert "was not run" in await call(client, "run_python_file", file_path="hello.py")
    async with connect("-w", folder, "--no-sandbox", TALLY_SANDBOX="none") as client:
        assert "STDOUT:\nhello" in await call(client, "run_python_file", file_path="hello.py")


async def test_read_only_offers_nothing_that_changes_a_file(folder):
    async with connect("-w", folder, "--read-only") as client:
        assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
        assert "unknown tool" in await call(client, "file_write", path="a", content="x")


def test_a_missing_workspace_is_reported_before_serving(tally, folder):
    done = tally("mcp", "-w", folder / "absent")
    assert (done.returncode, done.stdout) == (2, "")
    assert "can't use the workspace" in done.stderr
