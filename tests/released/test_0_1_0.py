"""A user's program for release 0.1.0 (commit 31e14f8): every name that its manual gave.

It imports only public names, and passes on that release too. Add to it, but never weaken it.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

import httpx2
import pytest
from mcp import Client, StdioServerParameters

from tallystick import (
    Agent,
    CalcError,
    Calculation,
    FunctionTool,
    PendingApproval,
    Result,
    TallyError,
    ToolError,
    UsageError,
    calculate,
)
from tallystick.testing import ScriptedModel, call
from tests.doubles import gemini as double

RESULT = (
    "answer steps status partial error error_message run_id parent_run_id goal model usage "
    "changes numbers output approval undone"
)
APPROVAL = "call_id tool args preview risk"
UNDO = "run_id dry_run redo restored conflicts unrestorable diff"
VERIFY = "run_id stale numbers changed_files scripts"
CLASSIC = "message tool args result content"
EVENTS = {
    "run_started": "goal model parent_run_id",
    "thinking": f"{CLASSIC} step text usage",
    "tool_call": f"{CLASSIC} call_id",
    "tool_result": f"{CLASSIC} call_id is_error",
    "approval_required": APPROVAL,
    "approval_decided": "call_id allowed reason always",
    "run_stopped": "status error",
    "run_resumed": "model",
    "repairing": "check message",
    "answer": f"{CLASSIC} run",
    "error": f"{CLASSIC} error_message run",
    "text_delta": "text",
}
BEHAVIOUR = (
    "-w --workspace -m --model --max-steps --max-cost --ask --read-only --web --no-sandbox "
    "--numbers --schema --mcp-config"
)
FLAGS = {
    "": f"{BEHAVIOUR} -v --verbose --json --events --continue --continue-run --version",
    "chat": f"{BEHAVIOUR} -v --verbose --continue --continue-run",
    "resume": f"{BEHAVIOUR} -v --verbose --json --events --approve --deny --reason",
    "serve": f"{BEHAVIOUR} --host --port",
    "runs": "-w --json --all -n --limit --delete --delete-older-than",
    "show": "-w --json --html --full",
    "undo": "-w --json --dry-run --redo",
    "verify": "-w --json --no-sandbox",
    "calc": "--json --digits",
    "mcp": "-w --read-only --no-sandbox",
    "worker": "-c --concurrency",
    "migrate": "--json",
    "doctor": "-w --json",
}
TOOLS = {
    "get_files_info": "directory",
    "get_file_content": "file_path offset limit",
    "search_files": "pattern glob",
    "write_file": "file_path content append",
    "edit_file": "file_path old new",
    "run_python_file": "file_path args",
    "calculator": "expression expressions digits",
}
METRICS = (
    "http_requests_total http_request_seconds open_streams runs_in_flight runs_total "
    "tool_calls_total tokens_total cost_usd_total model_retries_total"
)
WRITE = {"file_path": "note.md", "content": "A note.\n"}


def has(value, names):
    """As a mapping's keys, or as an object's attributes."""
    assert set(names.split()) <= set(value if isinstance(value, dict | list) else dir(value))


def check_events(events):
    for event in events:
        has(event, f"type run_id {EVENTS.get(event['type'], '')}")
    return {event["type"] for event in events}


def test_the_calculator():
    third = calculate("1/3", digits=5)
    assert isinstance(third, Calculation)
    assert (third.text, third.exact, third.fraction) == ("0.33333", False, "1/3")
    has(third, "result notes")
    with pytest.raises(CalcError, match="division by zero"):
        calculate("10 / 0")
    assert all(issubclass(kind, TallyError) for kind in (CalcError, ToolError, UsageError))


def test_an_agent_with_every_option_and_its_own_tools(folder, tmp_path):
    @dataclass
    class Stock:
        bolts: Decimal

    def count(part: Annotated[str, "The part's name."]) -> int:
        if part != "bolt":
            raise ToolError("there is no such part.")
        return 1250

    async def order(part: str, count: int = 100) -> str:
        """Order more of a part."""
        return f"Ordered {count} of {part}."

    def approve(request):
        assert isinstance(request, PendingApproval)
        has(request, APPROVAL)
        return request.tool == "order" or "Not that."

    (tmp_path / "mcp.json").write_text('{"mcpServers": {}}')
    calls = [call("in_stock", part="bolt"), call("in_stock", part="nut"), call("order", part="a")]
    model = ScriptedModel(calls, call("write_file", **WRITE), {"bolts": "1250"})
    with Agent(
        workspace=folder,
        model=model,
        tools=[FunctionTool(count, name="in_stock", description="Count.", read_only=True), order],
        enabled_tools=["in_stock", "order", "write_file"],
        approve=approve,
        ask=True,
        max_steps=5,
        max_cost=0.5,
        read_only=False,
        web=False,
        no_sandbox=False,
        numbers="strict",
        mcp_config=tmp_path / "mcp.json",
    ) as agent:
        result = agent.run_sync("Count the bolts", output_type=Stock)
        with pytest.raises(UsageError):
            agent.run_sync("")
    assert isinstance(result, Result)
    assert (result.output, len(model.requests)) == (Stock(Decimal(1250)), 3)
    assert [step.is_error for step in result.steps] == [False, True, False, True]
    assert "Not that." in result.steps[3].result
    for each in (result, result.to_dict()):
        has(each, RESULT)
    has(result.steps[0], "tool args result is_error")
    has(result.usage, "input_tokens output_tokens cost_usd")
    has(result.numbers[0], "text where status source start end weak assumptions warnings")
    assert (result.numbers[0].status, result.numbers[0].source.kind) == ("traced", "tool")


async def test_each_method_and_its_blocking_twin(folder):
    write = call("write_file", **WRITE)
    model = ScriptedModel(call("calculator", expression="6*7"), "42", write, "Done.", write, "[]")
    async with Agent(workspace=str(folder), model=model, ask=True) as agent:
        events = [event async for event in agent.stream("Six sevens?")]
        assert check_events(events) >= {"run_started", "thinking", "tool_call", "answer"}
        for report in (await agent.verify(), agent.verify_sync(events[0]["run_id"][:6])):
            has(report, VERIFY)
            assert [number.status for number in report.numbers] == ["holds"]

        paused = await agent.run("Note it", continue_run=events[0]["run_id"])
        assert (paused.status, paused.error) == ("paused", "approval_required")
        done = await agent.resume(paused, approve=True, max_steps=9, max_cost=2.0)
        assert [(change.path, change.kind) for change in done.changes] == [("note.md", "created")]
        has(await agent.undo(done, dry_run=True), f"{UNDO} is_complete")
        assert agent.undo_sync(done).is_complete and not (folder / "note.md").exists()
        assert agent.undo_sync(run=done, redo=True).restored

        agent.run_sync("List them", output_schema={"type": "array"})
        assert agent.resume_sync(approve="No.", output_type=list[int]).output == []
        assert (await agent.run("More")).error == "script_ended"
    agent.close()


@pytest.mark.parametrize("command", FLAGS)
def test_each_command_keeps_its_flags(tally, command):
    has(re.findall(r"--?[\w-]+", tally(*command.split(), "--help").stdout), FLAGS[command])


def test_a_script_around_the_command(tally, gemini):
    def data(*args, status=0):
        done = tally(*args, "--json")
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    gemini.script(double.call("write_file", **WRITE), "It is 4,217.50.")
    paused = data("--ask", "--numbers", "strict", "Note it", status=3)
    has(paused["approval"], APPROVAL)
    has(data("resume", "--approve", status=4), RESULT)
    assert data("runs") == [data("show", paused["run_id"][:4])]
    has(data("verify"), VERIFY)
    has(data("undo"), UNDO)
    assert data("runs", "--delete", paused["run_id"])["deleted"] == [paused["run_id"]]
    has(data("calc", "1/3"), "expression result text exact fraction")
    failed = tally("--events", "Go on")
    assert failed.returncode == 1
    assert "error" in check_events([json.loads(line) for line in failed.stdout.splitlines()])
    assert tally("--max-steps", "0", "Go").returncode == 2


async def test_the_mcp_server_keeps_its_tools_and_their_aliases(folder):
    args = ["-m", "tallystick", "mcp", "-w", str(folder)]
    server = StdioServerParameters(command=sys.executable, args=args, env=dict(os.environ))
    async with Client(server) as client:
        listed = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        for name, arguments in TOOLS.items():
            has(listed[name]["properties"], arguments)
        await client.call_tool("file_write", {"path": "sum.txt", "content": "6 * 7"})
        (read,) = (await client.call_tool("file_read", {"path": "sum.txt"})).content
        (value,) = (await client.call_tool("calculate", {"expression": read.text})).content
    assert value.text == "42"


@contextmanager
def service(folder):
    command = [sys.executable, "-m", "tallystick", "serve", "--port", "0", "-w", folder]
    environment = os.environ | {"API_KEY": "a-key-for-the-service"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line.split()[1] for line in process.stderr if line.startswith("Open "))
            headers = {"Authorization": "Bearer a-key-for-the-service"}
            with httpx2.Client(base_url=url, headers=headers, timeout=50) as client:
                yield client
        finally:
            process.terminate()


def test_a_client_of_the_service(folder, gemini):
    def events(response):
        lines = response.text.splitlines()
        return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]

    with service(folder) as client:
        gemini.script(double.call("write_file", **WRITE), "It is 4,217.50.", "Noted.")
        body = {"goal": "Note it", "ask": True, "enabled_tools": ["file_write"]}
        response = client.post("/agent/run", json=body, headers={"Idempotency-Key": "once"})
        run = f"/runs/{response.headers['X-Run-Id']}"
        decision = {"allow": True, "reason": "", "always": False}
        call_id = response.json()["approval"]["call_id"]
        has(client.post(f"{run}/approvals/{call_id}", json=decision).json(), RESULT)
        followed = events(client.get(f"{run}/events", headers={"Last-Event-ID": "0"}))
        assert check_events(followed) >= EVENTS.keys() - {"error", "text_delta"}
        has(client.get(run).json(), RESULT)
        has(client.get(f"{run}/changes").json()["changes"][0], "path kind diff")
        has(client.get(f"{run}/answer").json(), "nodes notes")
        has(client.post(f"{run}/verify").json(), VERIFY)
        has(client.post(f"{run}/undo", json={"dry_run": True, "redo": False}).json(), UNDO)

        body = {"goal": "Go on", "continue_run": followed[0]["run_id"], "output_schema": {}}
        assert events(client.post("/agent/stream", json=body))[-1]["type"] == "error"
        accepted = client.post("/runs", json={"goal": "Wait"})
        assert accepted.status_code == 202
        for action in ("cancel", "resume"):
            has(client.post(f"/runs/{accepted.json()['run_id']}/{action}").json(), RESULT)
        page = client.get("/runs", params={"limit": 1}).json()
        has(client.get("/runs", params={"before": page["next"]}).json()["runs"][0], "created_at")

        assert client.put("/agent/workspace/data/a.csv", content=b"a,b\n").is_success
        assert client.get("/agent/workspace/data/a.csv").content == b"a,b\n"
        listing = client.get("/agent/workspace", params={"directory": "data"}).json()
        has(listing, "files truncated")
        has(listing["files"][0], "path size is_dir")
        has([tool["name"] for tool in client.get("/agent/tools").json()["tools"]], " ".join(TOOLS))
        has(client.get("/health").json(), "status model timestamp")
        has(re.findall(r"# TYPE tally_(\w+)", client.get("/metrics").text), METRICS)
        assert all(
            client.get(path).is_success for path in ("/", "/openapi.json", "/docs", "/redoc")
        )


def test_the_application_can_be_named_to_uvicorn():
    from tallystick.server import app

    assert callable(app)
