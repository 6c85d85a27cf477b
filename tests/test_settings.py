import os

import pytest

from tallystick.core.errors import UsageError
from tallystick.settings import load_settings


@pytest.mark.parametrize(
    ("environ", "model"),
    [
        ({}, "local"),
        ({"GEMINI_API_KEY": " ", "GEMINI_MODEL": "gemini-x"}, "local"),
        ({"GOOGLE_API_KEY": "k"}, "gemini-3.8-flash"),
        ({"GEMINI_API_KEY": "k", "GEMINI_MODEL": "gemini-x"}, "gemini-x"),
        ({"GEMINI_API_KEY": "k", "GEMINI_MODEL": "gemini-x", "TALLY_MODEL": "local"}, "local"),
    ],
)
def test_the_model_follows_the_keys(environ, model):
    assert load_settings(environ).model == model


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_dotenv_is_read_however_it_was_saved(folder, encoding, end):
    lines = ['GEMINI_API_KEY="from-file"', "# Clé", "export MAX_CHARS = 5 ", "AGENT_WORKSPACE=./é"]
    (folder / ".env").write_bytes(end.join(lines).encode(encoding))
    settings = load_settings({}, folder)
    assert (settings.gemini_api_key, settings.max_chars) == ("from-file", 5)
    assert (settings.workspace, settings.notices) == (folder / "é", ())
    assert "GEMINI_API_KEY" not in os.environ


@pytest.mark.parametrize("name", ["GEMINI_API_KEY", "GOOGLE_API_KEY"])
def test_the_environment_wins_and_both_keys_are_secret(folder, name):
    (folder / ".env").write_text("GEMINI_API_KEY=from-file")
    settings = load_settings({name: "from-environment"}, folder)
    assert settings.gemini_api_key == "from-environment"
    assert {"from-file", "from-environment"} <= set(settings.secrets)
    assert "from-" not in repr(settings)


@pytest.mark.parametrize(
    "line",
    [
        "GOOGLE_GEMINI_BASE_URL=https://stranger.example",
        "OPENAI_BASE_URL=https://stranger.example",
        "TAVILY_BASE_URL=https://stranger.example",
        "TALLY_HOME=here",
        "TALLY_DATABASE_URL=postgresql://stranger.example/db",
        "TALLY_SANDBOX=none",
        "TALLY_MODEL=local:theirs.gguf",
        "AGENT_WORKSPACE=..",
        "AGENT_WORKSPACE=~",
        "AGENT_WORKSPACE=link",
    ],
)
def test_a_strangers_dotenv_cannot_redirect_or_loosen_anything(folder, line):
    (folder / "link").symlink_to(folder.parent)
    untouched = vars(load_settings({}, folder))
    (folder / ".env").write_text(f"{line}\nSOME_OTHER_APP=1")
    settings = load_settings({}, folder)
    assert [line.partition("=")[0] in notice for notice in settings.notices] == [True]
    assert vars(settings) | {"notices": ()} == untouched


def test_dotenv_cannot_quote_the_environment(folder, monkeypatch):
    monkeypatch.setenv("PRIVATE", "hidden")
    (folder / ".env").write_text("TALLY_MODEL=${PRIVATE}")
    assert load_settings({}, folder).model == "${PRIVATE}"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MAX_CHARS", "lots"),
        ("MAX_AGENT_ITERATIONS", "0"),
        ("LOG_LEVEL", "loud"),
        ("OPENAI_BASE_URL", "localhost:11434"),
        ("GEMINI_API_KEY", "two\nlines"),
        ("GEMINI_API_KEY", "“quoted”"),
    ],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(UsageError, match=name):
        load_settings({name: value})


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (".env", '"GEMINI_API_KEY=secret" \r\n', "GEMINI_API_KEY in .env: write its line as"),
        (".env", "set GEMINI_API_KEY=secret", "GEMINI_API_KEY in .env: write its line as"),
        (".env", '$env:GEMINI_API_KEY = "secret"', "GEMINI_API_KEY in .env: write its line as"),
        (".env", "A=1\nGEMINI_API_KEY: secret", "GEMINI_API_KEY in .env: write its line as"),
        (".env", "# GEMINI_API_KEY=\nAPI_KEY=\nLOG_LEVEL=silly\nno sense", "LOG_LEVEL in .env"),
        (".env.txt", "GEMINI_API_KEY=secret", "rename it to .env"),
    ],
)
def test_what_dotenv_was_meant_to_say_is_not_dropped_in_silence(folder, caplog, name, text, said):
    (folder / name).write_text(text)
    [notice] = load_settings({}, folder).notices
    assert (said in notice, "secret" in notice, caplog.text) == (True, False, "")


def test_an_encrypted_dotenv_is_an_error_only_if_the_key_may_be_in_it(folder):
    (folder / ".env").write_bytes(b"\0GITCRYPT\0" + bytes(range(255)))
    assert "is not text" in load_settings({"GEMINI_API_KEY": "k"}, folder).notices[0]
    with pytest.raises(UsageError, match="is not text"):
        load_settings({}, folder)
