"""The OpenAPI document tells the truth."""

import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from tests.doubles.gemini import call, steps_so_far
from tests.server.serving import KEY

REPLIES = (
    call("write_file", file_path="a.md", content="12.5", append=True),
    call("calculate", expression="12.5 * 3"),
    "It is 37.5, not 4,321.",
)


def test_responses_that_need_a_runs_history_match_the_document(client, gemini):
    gemini.script(*REPLIES)
    document = client.get("/openapi.json").json()

    def checked(method, path, body=None, **parts):
        response = client.request(method, path.format(**parts), json=body)
        described = document["paths"][path][method]["responses"][str(response.status_code)]
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(response.json(), schema | {"components": document["components"]})
        return response.json()

    run_id = checked("post", "/agent/run", {"goal": "Go", "ask": True})["run_id"]
    for _ in ("accepted", "refused"):
        route = "/runs/{run_id}/approvals/{call_id}"
        checked("post", route, {"allow": True}, run_id=run_id, call_id="call_1")
    gemini.script(REPLIES[-1])
    assert len(client.ending(run_id)["numbers"]) > 1
    for path in (
        "",
        "/{run_id}",
        "/{run_id}/changes",
        "/{run_id}/answer",
        "/{run_id}/conversation",
    ):
        checked("get", f"/runs{path}", run_id=run_id)
    for action in ("verify", "undo"):
        checked("post", "/runs/{run_id}/" + action, run_id=run_id)


def test_a_wrong_method_is_told_all_the_right_ones(client):
    response = client.delete("/runs")
    assert (response.status_code, response.headers["allow"]) == (405, "POST, GET")
    for route in ("/agent/workspace", "/agent/workspace/a.txt"):
        assert "PUT the file's bytes" in client.post(route, content=b"a").json()["detail"]


@pytest.mark.slow
def test_schemathesis_finds_nothing_with_all_of_its_checks(client, gemini):
    gemini.respond = lambda body: REPLIES[min(steps_so_far(body), 2)]
    # The document can't say which objects are valid JSON Schemas, so those may be refused.
    Path("schemathesis.toml").write_text(
        "[[operations]]\ninclude-tag = 'goals'\n"
        "checks.positive_data_acceptance.expected-statuses = ['2xx', '404', '409', '422']\n"
        # Nor can it say which numbers a run has, or which files are tables.
        "[[operations]]\ninclude-path-regex = '/(why|explanation|refresh|tables)'\n"
        "checks.positive_data_acceptance.expected-statuses = ['2xx', '400', '404', '409', '422']\n"
    )
    command = [Path(sys.executable).with_name("st"), "run", f"{client.url}/openapi.json"]
    options = ["--checks=all", "--max-examples=20", "--seed=1", "--suppress-health-check=all"]
    done = subprocess.run(
        [*command, *options, f"--header=X-API-Key: {KEY}"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
