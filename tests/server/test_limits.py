"""Bad and oversized requests get a quick answer that names the cause, and start nothing."""

import json

import pytest

from tests.doubles.gemini import call
from tests.server.serving import Client

JSON = {"Content-Type": "application/json"}
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DEEP = '{"goal": "x", "output_schema": ' + '{"not": ' * 200 + "{}" + "}" * 201

BAD_BODIES = [
    ("{}", "Field required"),
    ("", "Field required"),
    ('{"goal": " \\n "}', "Value error, goal must not be empty"),
    ('{"goal": 5}', "valid string"),
    ("[]", "valid dictionary"),
    ('{"goal": "x"', "JSON decode error"),
    (json.dumps({"goal": "x" * 100_001}), "Value error, goal must be 100000 characters or fewer"),
    ('{"goal": "x", "enabled_tools": "calculate"}', "valid list"),
    ('{"goal": "x", "enabled_tools": ["\\ud800"]}', "valid string"),
    ('{"goal": "x", "ask": "false"}', "valid boolean"),
    ('{"goal": "x", "output_schema": {"type": "wrong"}}', "output schema is not valid at $.type"),
    ('{"goal": "x", "output_schema": {"maximum": NaN}}', "not JSON compliant"),
    ('{"goal": "x", "output_schema": {"title": "\\ud800"}}', "surrogates not allowed"),
    (json.dumps({"goal": "x", "output_schema": {"title": "x" * 70_000}}), "64 KB or less"),
    (DEEP, "nested 64 deep or less"),
]


def test_bad_bodies_are_refused_with_the_cause(client):
    for route in ("/agent/run", "/agent/stream", "/runs"):
        for body, cause in BAD_BODIES:
            response = client.post(route, content=body, headers=JSON)
            assert response.status_code == 422, body[:80]
            assert cause in response.json()["detail"][0]["msg"]
    for unreadable in (b'{"goal": "\xff"}', b"[" * 200_000):
        assert client.post("/runs", content=unreadable, headers=JSON).status_code == 400
    as_form = client.post("/runs", data={"goal": "x"})
    assert "Content-Type: application/json" in as_form.json()["detail"][0]["msg"]
    assert client.get("/runs").json()["runs"] == []


def test_goals_as_people_really_send_them(client, gemini):
    gemini.respond = lambda body: "Done."
    longest = "😀" * 100_000
    for body, goal in [
        (json.dumps({"goal": f" {longest}\n"}).encode(), longest),
        (b'\xef\xbb\xbf{"goal": "caf\xc3\xa9"}\r\n', "café"),
        ('{"goal": "café"}'.encode("utf-16"), "café"),
        (b'{"goal": "a\\u0000b \\ud83d"}', "a\0b ?"),
    ]:
        result = client.post("/agent/run", content=body, headers=JSON).json()
        assert (result["goal"], result["status"]) == (goal, "completed")


def test_large_bodies_are_refused_whether_or_not_their_length_is_declared(serve, folder):
    client = serve({"TALLY_MAX_UPLOAD_MB": "3"})
    client.put("/agent/workspace/a.bin", content=b"kept")
    megabyte = b"x" * 2**20
    for body in (lambda: megabyte * 3 + b"x", lambda: iter([megabyte] * 3 + [b"x"])):
        goal = client.post("/runs", content=body(), headers=JSON)
        upload = client.put("/agent/workspace/a.bin", content=body())
        assert (goal.status_code, upload.status_code) == (413, 413)
        assert "2 MB" in goal.json()["detail"] and "3 MB" in upload.json()["detail"]
    assert [(file.name, file.read_bytes()) for file in folder.iterdir()] == [("a.bin", b"kept")]
    assert client.put("/agent/workspace/a.bin", content=megabyte * 3).status_code == 200


def test_runs_in_flight_are_limited_for_each_key(serve, hold):
    model = hold("Done.")
    client = serve({"TALLY_MAX_RUNS": "2", "TALLY_API_KEYS": "ann:ann-key-0123456789"})
    again = {"json": {"goal": "x"}, "headers": {"Idempotency-Key": "k"}}
    first, second = client.post("/runs", **again).json()["run_id"], client.start()
    for route in ("/runs", "/agent/run", "/agent/stream"):
        refused = client.post(route, json={"goal": "x"})
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "2")
    assert client.post("/runs", **again).json()["run_id"] == first
    assert "tally_runs_in_flight 2.0" in client.get("/metrics").text
    with Client(client.url, "ann-key-0123456789") as ann:
        ann.start()
    client.post(f"/runs/{second}/cancel")
    client.start()
    assert client.post(f"/runs/{second}/resume").status_code == 429
    model.release()
    client.ending(first)
    assert client.run()["status"] == "completed"


def test_a_pattern_that_backtracks_without_end_fails_only_its_run(serve, gemini):
    client = serve(max_steps=1)
    gemini.script('"aaaa"', '"ab"', f'"{"a" * 80}!"')
    schema = {"type": "string", "pattern": "^(a|aa)+$"}
    fits, misfits, endless = (client.run(output_schema=schema) for _ in range(3))
    assert fits["output"] == "aaaa" and "does not match" in misfits["error_message"]
    assert endless["error"] == "invalid_output" and "takes too long" in endless["error_message"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "schema",
    [
        {"patternProperties": {"^(a|aa)+$": {}}},
        {"unevaluatedProperties": False, "patternProperties": {"^(a+)+$": {}}},
        {"propertyNames": {"$schema": DRAFT_7, "pattern": "^(a|aa)+$"}},
    ],
)
def test_a_pattern_is_limited_wherever_it_stands(serve, gemini, schema):
    gemini.script(json.dumps({"a" * 80 + "!": 1}))
    assert "takes too long" in serve(max_steps=1).run(output_schema=schema)["error_message"]


def test_a_paused_run_is_not_in_flight(serve, gemini):
    client = serve({"TALLY_MAX_RUNS": "1"})
    gemini.script(call("write_file", file_path="a.txt", content="a"), "Done.")
    assert client.run(ask=True)["status"] == "paused"
    assert client.run()["status"] == "completed"
