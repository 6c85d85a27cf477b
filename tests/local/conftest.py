import os
from pathlib import Path

import pytest

from tallystick.core.redaction import Redactor
from tallystick.models.local import LocalModel
from tallystick.steering.model import SteeredModel
from tests.local import tiny

KEY = "sk-canary-0123456789"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    return Path(os.environ["XDG_CACHE_HOME"], "tallystick")


@pytest.fixture
async def scripted(tmp_path, cache, home):
    """Makes the embedded model out of a tiny scripted one, on the real llama.cpp."""
    made = []

    def make(script, **options):
        file = tiny.build(tmp_path / f"model-{len(made)}", script, **options)
        made.append(SteeredModel(LocalModel(f"local:{file}"), home, Redactor([KEY])))
        return made[-1]

    yield make
    for model in made:
        await model.close()
