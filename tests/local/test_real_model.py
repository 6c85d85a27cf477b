"""Goals run end to end on a real small model, which the product downloads and converts."""

import asyncio
import json

import pytest

from tallystick.models.local.weights import Published, obtain

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(1200)]

SMOLLM2 = Published(
    "HuggingFaceTB/SmolLM2-360M-Instruct", "Apache-2.0", ("model.safetensors",), bits=8
)


@pytest.fixture(scope="module")
def model():
    return f"local:{asyncio.run(obtain(SMOLLM2, None, lambda notice: None))}"


def test_it_runs_the_samples_tests(model, sample, tally):
    result = json.loads(tally("-m", model, "--json", "run tests.py").stdout)
    first = result["steps"][0]
    assert (first["tool"], first["args"]["file_path"]) == ("run_python_file", "tests.py")
    assert "Ran 9 tests" in first["result"]
    assert result["status"] == "completed"


def test_it_writes_a_file(model, sample, tally):
    result = json.loads(tally("-m", model, "--json", "Put 'tide' in a new file, sea.txt").stdout)
    assert "tide" in (sample / "sea.txt").read_text().lower()
    assert {"path": "sea.txt", "kind": "created"} in result["changes"]
