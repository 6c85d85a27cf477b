"""What can be checked of the image and the compose file with no Docker engine."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tallystick.models.services import GEMINI, OPENAI, PRESETS
from tests.conftest import ROOT


def test_doctor_runs_among_the_folders_that_the_image_makes(tally, tmp_path):
    dockerfile = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
    for folder in re.search(r"install -d -o \w+ -g \w+ (.*)", dockerfile)[1].split():
        (tmp_path / folder.lstrip("/")).mkdir(parents=True, exist_ok=True)
    env = {name: f"{tmp_path}{path}" for name, path in re.findall(r"(\w+)=(/data/\w+)", dockerfile)}
    done = tally("doctor", "--json", cwd=tmp_path / "data", env=env)
    assert json.loads(done.stdout)["workspace"] == f"{tmp_path}/data/workspace"


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="no docker-compose")
def test_compose_accepts_the_file_and_has_a_port_for_each_service():
    command = ["docker-compose", "--file", ROOT / "compose.yaml", "config", "--format", "json"]
    env = os.environ | {"POSTGRES_PASSWORD": "a", "API_KEY": "b"}
    service = json.loads(subprocess.check_output(command, env=env))["services"]["service"]
    (port,) = service["ports"]
    first, last = map(int, port["published"].split("-"))
    assert (port["host_ip"], last - first + 1) == ("127.0.0.1", service["deploy"]["replicas"])


def test_each_providers_key_reaches_the_containers():
    compose = (ROOT / "compose.yaml").read_text()
    keys = [each.key_variable for each in (GEMINI, OPENAI, *PRESETS) if each.needs_key]
    assert [key for key in keys if f"${{{key}" not in compose] == []
