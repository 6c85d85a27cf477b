"""Finding the machine's Pythons, and an installer."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from tests.conftest import ROOT

USER_ENVIRONMENT = dict(os.environ)
"""From before the tests hide the user's folders, where an installer keeps its index and cache."""

UV = shutil.which("uv") or shutil.which("uv", path=ROOT / ".uv/bin")

_ABOUT = "import sys; print(sys.implementation.name, *sys.version_info[:4], sys.abiflags)"


def _output(*command):
    try:
        done = subprocess.run(command, capture_output=True, text=True, env=USER_ENVIRONMENT)
    except OSError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""


@cache
def pythons():
    """Each released CPython from 3.11 on, by its minor version."""
    candidates = [
        sys.executable,
        *filter(None, (shutil.which(f"python3.{n}") for n in range(11, 30))),
    ]
    if root := _output("pyenv", "root"):
        candidates += Path(root).glob("versions/3.*/bin/python3")
    listed = _output(UV, "python", "list", "--only-installed", "--output-format=json") if UV else ""
    candidates += [each["path"] for each in json.loads(listed or "[]")]
    found = {}
    for path in candidates:
        about = re.fullmatch(r"cpython 3 (\d+) \d+ final", _output(path, "-c", _ABOUT))
        if about and int(about[1]) >= 11:
            found.setdefault(int(about[1]), str(path))
    return found
