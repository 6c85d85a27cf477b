"""Fixtures for every area. No test sees the user's own keys, journal or settings."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tallystick.models.services import PREFIXES
from tests.doubles.gemini import GeminiDouble
from tests.doubles.openai import OpenAIDouble

ROOT = Path(__file__).parent.parent

_SETTINGS = re.compile(
    rf"(TALLY|GEMINI|GOOGLE|TAVILY|OTEL|{'|'.join(PREFIXES).upper()})_\w+"
    r"|API_KEY|AGENT_WORKSPACE|MAX_AGENT_ITERATIONS|MAX_CHARS|LOG_LEVEL"
)


@pytest.fixture(autouse=True)
def _isolated(request, tmp_path_factory, monkeypatch):
    for name in filter(_SETTINGS.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    private = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("TALLY_HOME", str(private / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(private / "config"))
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    if not request.node.get_closest_marker("real_model"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.chdir(private)


@pytest.fixture
def home():
    return Path(os.environ["TALLY_HOME"])


@pytest.fixture
def folder(tmp_path):
    """An empty workspace."""
    path = tmp_path.resolve() / "folder"
    path.mkdir()
    return path


@pytest.fixture
def sample(folder):
    """The workspace, holding the sample calculator."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "examples/calculator", folder, dirs_exist_ok=True, ignore=ignored)


@pytest.fixture
def gemini(monkeypatch):
    """The Gemini double, with the environment pointing at it."""
    with GeminiDouble() as double:
        for name, value in double.environment.items():
            monkeypatch.setenv(name, value)
        yield double


@pytest.fixture
def openai(monkeypatch):
    """The OpenAI-compatible double, with the environment pointing at it."""
    with OpenAIDouble() as double:
        for name, value in double.environment.items():
            monkeypatch.setenv(name, value)
        yield double


@pytest.fixture
def tally(folder):
    """Runs the real command in a new process, in the workspace."""

    def run(*args, stdin="", cwd=folder, env=None, timeout=150):
        done = subprocess.run(
            [sys.executable, "-m", "tallystick", *map(str, args)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=cwd,
            env=os.environ | (env or {}),
            timeout=timeout,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
