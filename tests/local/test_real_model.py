"""Goals run end to end with no key. The first fetches the embedded model, if the cache lacks it."""

import json

import pytest

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(1900)]


@pytest.fixture
def result_of(sample, tally):
    def run(goal):
        done = tally("--json", goal, timeout=1800)
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        assert result["status"] == "completed"
        return result

    return run


def test_it_runs_the_samples_tests(result_of):
    first = result_of("run tests.py")["steps"][0]
    assert (first["tool"], first["args"]["file_path"]) == ("run_python_file", "tests.py")
    assert "Ran 9 tests" in first["result"]


def test_it_writes_a_file(result_of, sample):
    result = result_of("Put 'tide' in a new file, sea.txt")
    assert "tide" in (sample / "sea.txt").read_text().lower()
    assert {"path": "sea.txt", "kind": "created"} in result["changes"]


def test_it_calculates_a_number_that_is_traced(result_of):
    numbers = result_of("What is 15% of 2847?")["numbers"]
    assert ("427.05", "traced") in [(number["text"], number["status"]) for number in numbers]
