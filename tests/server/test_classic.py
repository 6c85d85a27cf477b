"""The interface that existing clients of /agent/run and /agent/stream rely on."""

import json
import shutil
import subprocess
from datetime import datetime

import pytest

from tests.doubles.gemini import call, chunk, error, stream
from tests.doubles.tavily import TavilyDouble
from tests.server.serving import KEY, Client, frames, stored, types

FETCH_CLIENT = """
const res = await fetch(process.argv[1] + '/agent/stream', {
  method: 'POST',
  headers: { 'Content-Type': 'application/json', 'X-API-Key': process.argv[2] },
  body: JSON.stringify({ goal: 'Research something' })
});
for await (const chunk of res.body) process.stdout.write(chunk);
"""


def streamed(client, goal="Do it", **fields):
    with client.stream("POST", "/agent/stream", json={"goal": goal, **fields}) as response:
        return list(frames(response))


def test_a_goal_gives_the_result_object(client, gemini):
    gemini.script(call("calculate", expression="2847 * 0.15"), "It is 427.05.")
    result = client.run("What is 15% of 2847?", unknown_field=1)
    step = {"tool": "calculate", "args": {"expression": "2847 * 0.15"}, "result": "427.05"}
    assert list(result.items())[:4] == [
        ("answer", "It is 427.05."),
        ("steps", [step | {"is_error": False}]),
        ("partial", False),
        ("error", None),
    ]
    assert [(each["text"], each["status"]) for each in result["numbers"]] == [("427.05", "traced")]
    assert client.get(f"/runs/{result['run_id']}").json() == result


def test_a_written_file_can_be_downloaded(client, gemini):
    gemini.script(call("file_write", path="out/report.md", content="# Report\n"), "Written.")
    assert client.run()["changes"] == [{"path": "out/report.md", "kind": "created"}]
    response = client.get("/agent/workspace/out/report.md")
    assert response.content == b"# Report\n"
    assert response.headers["content-type"] == "application/octet-stream"
    assert response.headers["content-disposition"] == 'attachment; filename="report.md"'


def test_a_stream_has_the_classic_frames(client, gemini):
    gemini.script(call("calculate", expression="2^3"), "It is 8.")
    response = client.post("/agent/stream", json={"goal": "Cube two"})
    assert response.headers["content-type"].startswith("text/event-stream")
    assert response.headers["cache-control"] == "no-cache"
    assert response.headers["x-accel-buffering"] == "no"
    assert '\nevent: tool_call\ndata: {"type":"tool_call","message":null,' in response.text
    assert "\r" not in response.text
    started, *events = stored(frames(response))
    assert started["run_id"] == response.headers["x-run-id"]
    assert [tuple(event.values())[:6] for event in events] == [
        ("thinking", "Iteration 1: reasoning about next step...", None, None, None, None),
        ("tool_call", None, "calculate", {"expression": "2^3"}, None, None),
        ("tool_result", None, "calculate", None, "8", None),
        ("thinking", "Iteration 2: reasoning about next step...", None, None, None, None),
        ("answer", None, None, None, None, "It is 8."),
    ]


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_curl_can_run_a_goal(client, gemini):
    gemini.script("Hello.")
    headers = ["-H", f"X-API-Key: {KEY}", "-H", "Content-Type: application/json"]
    command = ["curl", "-sX", "POST", f"{client.url}/agent/run", *headers, "-d", '{"goal": "Hi"}']
    assert json.loads(subprocess.check_output(command, timeout=50))["answer"] == "Hello."


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_fetch_client_can_read_the_stream(client, gemini):
    gemini.script("Found.")
    command = ["node", "--input-type=module", "-e", FETCH_CLIENT, client.url, KEY]
    last = subprocess.check_output(command, timeout=50, text=True).strip().split("\n")[-1]
    assert json.loads(last.removeprefix("data: "))["content"] == "Found."


def test_ten_steps_are_the_cap(client, gemini):
    gemini.script(*[call("calculate", expression=f"{n} + 1") for n in range(20)])
    result = client.run()
    assert (result["answer"], result["partial"]) == (None, True)
    assert (result["error"], len(result["steps"])) == ("max_iterations_reached", 10)
    last = streamed(client)[-1]
    assert (last["type"], last["message"]) == ("error", "max_iterations_reached")


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (error(400, "Bad request.", "INVALID_ARGUMENT"), "failed"),
        (stream(chunk(finish="SAFETY")), "failed"),
        (stream(chunk({"text": "Half an"}, finish="MAX_TOKENS")), "partial"),
    ],
)
def test_a_models_failure_is_never_a_success_and_keeps_the_steps(client, gemini, reply, status):
    gemini.script(*[call("calculate", expression="1 + 1"), reply] * 2)
    result, events = client.run(), streamed(client)
    assert (result["status"], len(result["steps"])) == (status, 1)
    assert result["error"] and result["error_message"]
    assert [kind for kind in types(events) if kind in ("answer", "error")] == ["error"]
    assert events[-1]["message"] == events[-1]["run"]["error"] == result["error"]


@pytest.mark.parametrize(
    ("fields", "declared"),
    [
        ({"enabled_tools": ["calculate", "file_read", "x"]}, {"calculator", "get_file_content"}),
        ({"enabled_tools": []}, set()),
        ({}, None),
    ],
)
def test_enabled_tools_choose_what_the_model_is_offered(client, gemini, fields, declared):
    gemini.script("Done.")
    client.run(**fields)
    everything = {tool["name"] for tool in client.get("/agent/tools").json()["tools"]}
    offered = gemini.requests[0].get("tools", [{"functionDeclarations": []}])[0]
    assert "run_python_file" in everything and "web_search" not in everything
    assert {each["name"] for each in offered["functionDeclarations"]} == (
        everything if declared is None else declared
    )


def test_a_tavily_key_turns_web_search_on(serve, gemini):
    with TavilyDouble({"https://example.org/": ("Python", "News.")}) as tavily:
        client = serve(tavily.environment)
        gemini.script(call("web_search", query="python"), "Found.")
        (step,) = client.run()["steps"]
    assert not step["is_error"] and "URL: " in step["result"]


def test_health_needs_no_key(client):
    with Client(client.url, None) as stranger:
        health = stranger.get("/health").json()
    assert datetime.fromisoformat(health.pop("timestamp")).utcoffset().total_seconds() == 0
    assert health == {"status": "ok", "model": "gemini-3.8-flash"}
