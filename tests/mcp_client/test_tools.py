import base64
import json
import os
import sys
from pathlib import Path

import pytest

from tallystick import Agent
from tallystick.core.model import Notice
from tallystick.testing import ScriptedModel, call
from tests.doubles import gemini as google
from tests.driving import Heard, results, run_goal
from tests.mcp_client.conftest import STDIO, TOKEN

IMAGE = {"type": "image", "mimeType": "image/png", "data": base64.b64encode(b"pixels").decode()}


def text(words):
    return {"type": "text", "text": words}


def offered(model):
    return [tool.name for tool in model.requests[0].tools if "__" in tool.name]


async def test_any_names_and_schemas_are_acceptable_to_the_models(gemini, openai, folder, config):
    path = config(**{"1 odd.name": STDIO})
    gemini.script("Hello.")
    openai.script("Hello.")
    for model in ("gemini-3.8-flash", "openai:other"):
        assert (await run_goal(folder, model, mcp_config=path)).status == "completed"
    declared = gemini.requests[0]["tools"][0]["functionDeclarations"]
    send = next(each for each in declared if each["name"] == "_1_odd_name__send")
    assert send["parametersJsonSchema"]["properties"]["mode"] == {"enum": ["fast"]}
    assert send["parametersJsonSchema"]["properties"]["size"] == {}
    assert sum("__" in each["name"] for each in declared) == 10


@pytest.mark.parametrize("age", ["old", "new"])
async def test_a_server_may_know_only_one_age_of_the_protocol(folder, config, age):
    path = config(s=STDIO | {"args": [*STDIO["args"], age]})
    model = ScriptedModel(call("s__a_b"), "Done.")
    assert results(await run_goal(folder, model, mcp_config=path)) == ["a.b"]


async def test_a_changed_name_still_reaches_its_own_tool(folder, config):
    path, model = config(s=STDIO), ScriptedModel("Hello.")
    await run_goal(folder, model, mcp_config=path)
    model = ScriptedModel([call(name) for name in offered(model)[-3:]], "Done.")
    assert results(await run_goal(folder, model, mcp_config=path)) == ["a.b", "a/b", "long" * 30]


@pytest.mark.parametrize(
    ("trust", "ask", "status"),
    [
        (False, False, "paused"),
        (["echo"], False, "paused"),
        (True, False, "completed"),
        (["send"], False, "completed"),
        (True, True, "paused"),
    ],
)
async def test_only_a_read_only_or_trusted_tool_runs_unasked(
    folder, config, http, trust, ask, status
):
    model = ScriptedModel(call("s__about"), call("s__send"), "Sent.")
    path = config(s=http.entry | {"trust": trust})
    assert (await run_goal(folder, model, mcp_config=path, ask=ask)).status == status
    assert http.calls == (["about"] if status == "paused" else ["about", "send"])


async def test_a_read_only_run_is_not_offered_even_a_trusted_tool(folder, config, http):
    model = ScriptedModel(call("s__send"), "No.")
    await run_goal(folder, model, mcp_config=config(s=http.entry | {"trust": True}), read_only=True)
    assert ("s__send" in offered(model), "s__echo" in offered(model), http.calls) == (0, 1, [])


def test_the_command_pauses_and_its_receipt_names_what_ran(gemini, tally, config):
    gemini.script(google.call("s__a_b"), google.call("s__send"), "Sent.")
    paused = tally("--mcp-config", config(s=STDIO), "--json", "Send it.")
    assert paused.returncode == 3
    assert "outside the sandbox" in json.loads(paused.stdout)["approval"]["risk"]
    done = tally("resume", "--approve")
    receipt = done.stderr.partition("no files changed")[2]
    assert (done.returncode, "s__send" in receipt, "s__a_b" in receipt) == (0, True, True)


async def test_a_server_gets_no_keys_but_its_own_and_the_model_not_even_those(
    gemini, folder, config, monkeypatch
):
    monkeypatch.setenv("MINE", TOKEN)
    path = config(s=STDIO | {"env": {"S_TOKEN": "${MINE}", "REGION": "north-by-east", "N": 1}})
    state = await run_goal(folder, ScriptedModel(call("s__about"), "Done."), mcp_config=path)
    about = json.loads(results(state)[0])
    assert not about["env"].keys() & {"GEMINI_API_KEY", "MINE"}
    given = [about["env"][name] for name in ("S_TOKEN", "REGION", "N")]
    assert given == ["[key hidden]", "north-by-east", "1"]
    assert os.path.samefile(about["cwd"], Path(path).parent)


def test_a_server_serves_all_of_an_agents_runs_and_ends_with_it(folder, config):
    model = ScriptedModel(*[call("s__about"), "Done."] * 2)
    with Agent(workspace=folder, model=model, mcp_config=config(s=STDIO)) as agent:
        (pid,) = {json.loads(agent.run_sync("Who?").steps[0].result)["pid"] for _ in range(2)}
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.parametrize(
    ("tool", "words", "is_restarted"),
    [
        ("die", 'stopped (it said "out of cheese")', True),
        ("hang", "did not answer within 2 seconds", True),
        ("ignore", "did not answer within 2 seconds", False),
        ("refuse", "answered with an error: Not here", False),
    ],
)
async def test_a_failure_is_an_error_result_and_the_next_call_works(
    folder, config, tool, words, is_restarted
):
    model = ScriptedModel(call("s__about"), call(f"s__{tool}"), call("s__about"), "Done.")
    state = await run_goal(folder, model, mcp_config=config(s=STDIO | {"timeout": 2}))
    before, failure, after = results(state)
    assert failure.startswith(f"Error: the MCP server s {words}")
    assert (json.loads(before)["pid"] != json.loads(after)["pid"]) == is_restarted


async def test_a_dropped_connection_is_not_retried_but_a_forgotten_session_is(folder, config, http):
    def forget() -> None:
        http.session = "second"

    model = ScriptedModel(call("s__die"), call("s__a_b"), call("forget"), call("s__a_b"), "Done.")
    path = config(s=http.entry)
    async with Agent(workspace=folder, model=model, tools=[forget], mcp_config=path) as agent:
        steps = (await agent.run("Go.")).steps
    assert "outcome is unknown" in steps[0].result
    assert (steps[3].result, http.calls) == ("a.b", ["die", "a.b", "a.b"])


async def test_servers_that_do_not_start_are_named_and_left_out(folder, config, http):
    path = config(
        absent={"command": "no-such-program"},
        crashes=STDIO | {"args": [*STDIO["args"], "crash"]},
        stalls=STDIO | {"args": [*STDIO["args"], "stall"], "startupTimeout": 0.5},
        locked={"url": http.entry["url"]},
        old={"url": http.entry["url"] + f"?key={TOKEN}", "type": "sse"},
        good=http.entry | {"includeTools": ["send", "echo"], "excludeTools": ["send"]},
        off={"command": "no-such-program", "disabled": True},
    )
    model, heard = ScriptedModel("Hello."), Heard()
    assert (await run_goal(folder, model, mcp_config=path, heard=heard)).status == "completed"
    assert sorted(each.message.partition("server ")[2] for each in heard.of(Notice)) == [
        "absent can't be started: No such file or directory: no-such-program.",
        'crashes stopped (it said "no database").',
        "locked answered HTTP 401: Server returned an error response.",
        "old answered HTTP 405.",
        "stalls did not start in time.",
    ]
    assert offered(model) == ["good__echo"]


async def test_a_server_with_no_enabled_tool_is_not_started(folder, config, http):
    path, heard = config(a={"command": "no-such-program"}, b=http.entry), Heard()
    model = ScriptedModel("Hello.")
    await run_goal(folder, model, mcp_config=path, heard=heard, enabled_tools=("b__echo",))
    assert (offered(model), heard.of(Notice)) == (["b__echo"], [])


async def test_every_kind_of_result_becomes_text(folder, config, http):
    link = {"type": "resource_link", "name": "n", "uri": "file:///n"}
    cases = {
        "a\nb": {"content": [text("a"), text("b")]},
        "Error: No.": {"content": [text("No.")], "isError": True},
        "[The tool returned nothing.]": {"content": []},
        'Found.\n{"n":7}': {"content": [text("Found.")], "structuredContent": {"n": 7}},
        '{"n": 7}': {"content": [text('{"n": 7}')], "structuredContent": {"n": 7}},
        '{"n":8}': {"structuredContent": {"n": 8}},
        "7": {"content": [text("7")], "structuredContent": {"result": 7}},
        "[Resource n: file:///n]": {"content": [link]},
        "t": {"content": [{"type": "resource", "resource": {"uri": "file:///t", "text": "t"}}]},
        "[image/png content is left out: this model can't take it.]": {"content": [IMAGE]},
    }
    odd = [{"content": [text("x" * 10**6)]}, {"content": 5}]
    model = ScriptedModel([call("s__echo", **args) for args in [*cases.values(), *odd]], "Done.")
    *found, long, wrong = results(await run_goal(folder, model, mcp_config=config(s=http.entry)))
    assert found == list(cases)
    assert len(long) <= 40_000 and wrong.startswith("Error: the MCP server s failed")


async def test_an_image_reaches_a_model_that_sees(gemini, folder, config, http):
    gemini.script(google.call("s__echo", content=[IMAGE, IMAGE | {"data": "a"}]), "Seen.")
    state = await run_goal(folder, "gemini-3.8-flash", mcp_config=config(s=http.entry))
    assert [each.data for each in state.calls[0].outcome.attachments] == [b"pixels"]
    assert state.status == "completed" and "damaged" in results(state)[0]


async def test_a_server_built_on_the_sdk_works_too(folder, config):
    path = config(own={"command": sys.executable, "args": ["-m", "tallystick", "mcp"]})
    model = ScriptedModel(call("own__calculator", expression="0.1 + 0.2"), "Done.")
    (result,) = results(await run_goal(folder, model, mcp_config=path))
    assert json.loads(result)["text"] == "0.3"
