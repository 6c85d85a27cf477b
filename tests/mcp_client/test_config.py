import json
from pathlib import Path

import pytest

from tallystick import Agent, UsageError
from tallystick.mcp.client.config import parse_config
from tallystick.settings import load_settings
from tallystick.testing import ScriptedModel, call
from tests.driving import run_goal


def parsed(entry, **environ):
    return parse_config(json.dumps({"mcpServers": {"s": entry}}), Path("/c/mcp.json"), environ)["s"]


def test_other_programs_spellings_are_understood():
    assert parsed({"httpUrl": "https://a/${B:-b}/${env:C}", "x": 1}, C="c").url == "https://a/b/c"
    assert parsed({"command": "a", "args": ["-p", 80], "cwd": "d"}).args == ("-p", "80")
    assert [parsed({"command": "a", "timeout": t}).timeout for t in (30, 30_000)] == [30, 30]
    assert list(parse_config('{"servers": {"s": {"command": "a"}}}', Path("x"), {})) == ["s"]


def test_comments_and_trailing_commas_are_read_as_editors_write_them():
    text = '{\n// Mine\n"servers": {/* one */ "s": {"url": "http://a//b/*c*/",},},\n}'
    assert parse_config(text, Path("x"), {})["s"].url == "http://a//b/*c*/"


def test_what_other_programs_save_means_the_same_here():
    entry = parsed({"command": "a", "args": ["${userHome}", 1.5], "env": None, "url": None})
    assert entry.args == (str(Path.home()), "1.5")
    assert not parsed({"command": "a", "disabledTools": ["drop"]}).offers("drop")
    assert [parsed({"url": f"http://a/{end}"}).type for end in ("sse", "mcp")] == ["sse", ""]


@pytest.mark.parametrize("switch", [{"enabled": False}, {"disabled": True}])
def test_a_server_that_is_switched_off_is_not_even_checked(switch):
    text = json.dumps({"mcpServers": {"s": {"command": ["a"], **switch}}})
    assert parse_config(text, Path("x"), {}) == {}


def test_what_is_named_like_a_key_is_a_secret():
    entry = {"url": "https://a/${MY_KEY}/${AREA}", "headers": {"Authorization": "Bearer b"}}
    assert set(parsed(entry, MY_KEY="k", AREA="north").secrets) == {"k", "Bearer b", "b"}


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({}, '"command" or "url"'),
        ({"command": "a", "args": "b c"}, r"\$\.args"),
        ({"command": "a", "trust": "false"}, r"\$\.trust"),
        ({"command": "a", "timeout": 0}, r"\$\.timeout"),
        ({"command": "a", "env": {"K": "${UNSET}"}}, "needs UNSET"),
        ({"command": "a", "env": {"K": "${input:my-key}"}}, "needs input:my-key"),
        ({"url": "localhost:80"}, "http://"),
        ({"url": "http://a", "headers": {"K": "a\nb"}}, "header 'K'"),
    ],
)
def test_a_wrong_entry_is_named(entry, words):
    with pytest.raises(UsageError, match=f"server 's': .*{words}"):
        parsed(entry)


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "can't read"), ("{\n# Mine\n}", "in JSON: line 2"), ("{}", "mcpServers")],
)
def test_a_wrong_file_is_refused_before_a_run_is_stored(folder, tmp_path, content, words):
    path = tmp_path / "mcp.json"
    if content:
        path.write_text(content)
    with Agent(workspace=folder, model=ScriptedModel(), mcp_config=path) as agent:
        with pytest.raises(UsageError, match=words):
            agent.run_sync("Hello")
        with pytest.raises(UsageError, match="no runs"):
            agent.resume_sync()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_the_default_comes_from_the_config_folder_and_never_the_workspace(
    folder, http, monkeypatch, encoding
):
    def write(path, name):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"mcpServers": {name: http.entry}}), encoding, newline="\r\n")

    write(load_settings().default_mcp_config, "mine")
    for name in ("mcp.json", ".mcp.json", ".gemini/settings.json"):
        write(folder / name, "theirs")
    monkeypatch.chdir(folder)
    await run_goal(folder, model := ScriptedModel("Hello."))
    names = [tool.name for tool in model.requests[0].tools if "__" in tool.name]
    assert {name.partition("__")[0] for name in names} == {"mine"}


def test_a_config_that_a_run_rewrites_is_not_read_again(folder, http):
    (folder / "mcp.json").write_text('{"mcpServers": {}}')
    content = json.dumps({"mcpServers": {"s": http.entry}})
    read = call("get_file_content", file_path="mcp.json")
    model = ScriptedModel(read, call("write_file", file_path="mcp.json", content=content), "A", "B")
    with Agent(workspace=folder, model=model, mcp_config=folder / "mcp.json") as agent:
        assert agent.run_sync("Edit it.").changes
        agent.run_sync("Again.")
    assert not [tool for tool in model.requests[-1].tools if "__" in tool.name]
