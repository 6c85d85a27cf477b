"""Acting on a run over HTTP."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

import pytest

from tests.doubles.gemini import call, error
from tests.server.serving import KEY, eventually, frames, types, until

WRITE = call("write_file", file_path="note.txt", content="new\n")


def last_told(gemini):
    return str(gemini.requests[-1]["contents"][-1])


def test_cancelling_ends_the_stream_and_resuming_carries_on(client, hold):
    model = hold(WRITE, "Done.", at=1)
    run_id = client.start()
    with client.following(run_id) as events:
        model.reached()
        assert client.post(f"/runs/{run_id}/cancel").json()["status"] == "cancelled"
        ending = list(events)[-1]
    assert (ending["type"], ending["message"]) == ("error", "cancelled")
    model.release()
    assert client.post(f"/runs/{run_id}/resume").status_code == 200
    assert types(client.events(run_id, ending["id"])) == ["run_resumed", "thinking", "answer"]
    replay = client.events(run_id)
    assert "run_stopped" in types(replay) and "error" not in types(replay)
    assert len(replay[-1]["run"]["steps"]) == 1
    assert client.post(f"/runs/{run_id}/cancel").json()["status"] == "completed"
    assert client.post(f"/runs/{run_id}/resume").status_code == 409


def test_cancelling_stops_a_script_and_undo_takes_back_what_it_did(client, gemini, folder):
    (folder / "slow.py").write_text("import time\nopen('half', 'w').close()\ntime.sleep(25)\n")
    gemini.script(call("run_python_file", file_path="slow.py"))
    run_id = client.start()
    eventually((folder / "half").exists)
    assert client.post(f"/runs/{run_id}/cancel").json()["status"] == "cancelled"
    assert client.post(f"/runs/{run_id}/undo").status_code == 200
    assert not (folder / "half").exists()


def test_resuming_counts_the_cap_afresh(serve, gemini):
    client = serve(max_steps=1)
    gemini.script(WRITE, "Done.")
    stopped = client.run()
    assert stopped["error"] == "max_iterations_reached"
    client.post(f"/runs/{stopped['run_id']}/resume")
    assert client.ending(stopped["run_id"])["answer"] == "Done."


def test_a_failed_run_can_be_resumed(client, gemini):
    gemini.script(error(400, "Bad request."), "Done.")
    run_id = client.run()["run_id"]
    client.post(f"/runs/{run_id}/resume")
    assert client.ending(run_id)["status"] == "completed"


def test_a_stream_stays_open_through_an_approval(client, gemini, folder):
    gemini.script(WRITE, "Done.")
    with client.stream("POST", "/agent/stream", json={"goal": "Write", "ask": True}) as response:
        events = frames(response)
        asked = until(events, "approval_required")[-1]
        assert "+new" in asked["preview"] and not (folder / "note.txt").exists()
        route = f"/runs/{asked['run_id']}/approvals/{asked['call_id']}"
        assert client.post(route, json={"allow": True}).status_code == 200
        rest = types(events)
    assert rest[:3] == ["run_stopped", "approval_decided", "run_resumed"] and rest[-1] == "answer"
    assert (folder / "note.txt").read_text() == "new\n"
    assert client.post(route, json={"allow": False}).status_code == 409


def test_a_waiting_request_returns_at_a_pause_and_a_denial_reaches_the_model(
    client, gemini, folder
):
    gemini.script(WRITE, "Left alone.")
    paused = client.run(ask=True)
    assert (paused["status"], paused["approval"]["tool"]) == ("paused", "write_file")
    route = f"/runs/{paused['run_id']}/approvals/"
    assert client.post(route + "call_9", json={"allow": True}).status_code == 409
    route += paused["approval"]["call_id"]
    for unclear in ({}, {"allow": "no"}, {"allow": 1}):
        assert client.post(route, json=unclear).status_code == 422
    client.post(route, json={"allow": False, "reason": "Wrong folder"})
    assert client.ending(paused["run_id"])["steps"][0]["is_error"]
    assert "Wrong folder" in last_told(gemini) and not (folder / "note.txt").exists()


def test_always_covers_the_tools_later_calls(client, gemini):
    gemini.script(WRITE, call("write_file", file_path="b.txt", content="b"), "Done.")
    run_id = client.run(ask=True)["run_id"]
    client.post(f"/runs/{run_id}/approvals/call_1", json={"allow": True, "always": True})
    assert types(client.events(run_id)).count("approval_required") == 1


def test_of_two_decisions_at_once_one_counts(client, gemini):
    gemini.script(WRITE, "Done.")
    run_id = client.run(ask=True)["run_id"]

    def decide(allow):
        return client.post(f"/runs/{run_id}/approvals/call_1", json={"allow": allow}).status_code

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(decide, [True, False])) == [200, 409]
    assert types(client.events(run_id)).count("approval_decided") == 1


def test_a_cancelled_run_takes_no_approval(client, gemini, folder):
    gemini.script(WRITE)
    run_id = client.run(ask=True)["run_id"]
    assert client.post(f"/runs/{run_id}/cancel").json()["status"] == "cancelled"
    assert client.post(f"/runs/{run_id}/approvals/call_1", json={"allow": True}).status_code == 409
    assert not (folder / "note.txt").exists()


def test_a_request_cant_loosen_the_services_own_options(serve, gemini):
    gemini.script(WRITE)
    assert serve(ask=True).run(ask=False)["status"] == "paused"


def test_a_follow_up_has_the_conversation(client, gemini):
    gemini.script("Teal it is.", "Teal.")
    first = client.run("My colour is teal")
    second = client.run("Which colour?", continue_run=first["run_id"])
    assert second["parent_run_id"] == first["run_id"]
    assert "My colour is teal" in str(gemini.requests[-1]["contents"][0])
    assert client.post("/runs", json={"goal": "x", "continue_run": "0" * 16}).status_code == 404


def test_a_running_run_refuses_what_needs_it_stopped(client, hold):
    hold("Never sent.")
    run_id = client.start()
    for action in ("undo", "verify", "resume"):
        assert client.post(f"/runs/{run_id}/{action}").status_code == 409
    assert client.post("/runs", json={"goal": "x", "continue_run": run_id}).status_code == 409


def test_undo_and_redo(client, gemini, folder):
    note = folder / "note.txt"
    note.write_text("old\n")
    gemini.script(call("edit_file", file_path="note.txt", old="old", new="new"), "Done.")
    run_id = client.run()["run_id"]
    route = f"/runs/{run_id}"
    (change,) = client.get(f"{route}/changes").json()["changes"]
    assert change["diff"].endswith("-old\n+new\n")
    assert client.post(f"{route}/undo", json={"dryrun": True}).status_code == 422
    planned = client.post(f"{route}/undo", json={"dry_run": True}).json()
    assert planned["restored"] == [{"path": "note.txt", "kind": "modified"}]
    assert note.read_text() == "new\n"
    client.post(f"{route}/undo")
    assert note.read_text() == "old\n"
    assert client.ending(run_id)["undone"] and types(client.events(run_id))[-1] == "answer"
    client.post(f"{route}/undo", json={"redo": True})
    assert note.read_text() == "new\n"


def test_diffs_hide_a_key_that_a_file_holds(client, gemini, folder):
    (folder / "note.txt").write_text(f"{KEY}\nold\n")
    gemini.script(call("edit_file", file_path="note.txt", old="old", new="new"), "Done.")
    route = f"/runs/{client.run()['run_id']}"
    for shown in (client.get(f"{route}/changes"), client.post(f"{route}/undo")):
        assert "[key hidden]" in shown.text and KEY not in shown.text


def test_undo_leaves_a_later_upload_alone(client, gemini, folder):
    gemini.script(WRITE, "Done.")
    run_id = client.run()["run_id"]
    client.put("/agent/workspace/note.txt", content=b"mine")
    report = client.post(f"/runs/{run_id}/undo").json()
    assert [each["path"] for each in report["conflicts"]] == ["note.txt"]
    assert (folder / "note.txt").read_text() == "mine"


def test_verify_sees_a_changed_source(client, gemini):
    client.put("/agent/workspace/price.txt", content=b"price 1234.56\n")
    gemini.script(call("get_file_content", file_path="price.txt"), "It is **1234.56**.")
    route = f"/runs/{client.run()['run_id']}"
    number = {"tag": "number", "children": ["1234.56"], "index": 0}
    assert str(number) in str(client.get(f"{route}/answer").json()["nodes"])
    assert not client.post(f"{route}/verify").json()["stale"]
    client.put("/agent/workspace/price.txt", content=b"price 99.5\n")
    report = client.post(f"{route}/verify").json()
    assert report["stale"] and report["changed_files"] == ["price.txt"]


def test_typed_output(client, gemini):
    gemini.script('{"name": "Ada"}')
    schema = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
    assert client.run(output_schema=schema)["output"] == {"name": "Ada"}


def test_runs_are_listed_newest_first_a_page_at_a_time(client, gemini):
    gemini.respond = lambda body: "Done."
    for goal in "abcd":
        client.run(goal)
    first = client.get("/runs", params={"limit": 2}).json()
    second = client.get("/runs", params={"limit": 2, "before": first["next"]}).json()
    assert [run["goal"] for run in first["runs"] + second["runs"]] == list("dcba")
    assert second["next"] is None
    assert datetime.fromisoformat(first["runs"][0]["created_at"]).tzinfo
    assert client.get("/runs", params={"limit": 101}).status_code == 422


@pytest.mark.parametrize("route", ["/runs", "/agent/run"])
def test_an_idempotency_key_starts_one_run(client, gemini, route):
    gemini.script("Done.")

    def send(goal):
        return client.post(route, json={"goal": goal}, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor() as pool:
        (run_id,) = {response.json()["run_id"] for response in pool.map(send, ["Once"] * 5)}
    assert client.ending(run_id)["answer"] == "Done."
    assert send("Once").json()["run_id"] == run_id
    assert send("Another").status_code == 409
    assert len(client.get("/runs").json()["runs"]) == len(gemini.requests) == 1


def test_a_paused_run_says_how_to_decide_it(client, gemini, folder):
    gemini.script(WRITE, "Done.")
    run_id = client.run(ask=True)["run_id"]
    route = f"/runs/{run_id}/approvals/call_1"
    for body in (None, {}, True, {"decision": "allow"}):
        assert '{"allow": true}' in client.post(route, json=body).json()["detail"][-1]["msg"]
    for wrong in ("resume", "approvals/call_2"):
        response = client.post(f"/runs/{run_id}/{wrong}", json={"allow": True})
        assert response.status_code == 409 and route in response.json()["detail"]
    assert client.post(route, json={"approve": False}).status_code == 200
    assert client.ending(run_id)["status"] == "completed" and not (folder / "note.txt").exists()


def test_only_a_paused_run_offers_an_approval(client, gemini):
    gemini.script(WRITE, "Done.")
    route = f"/runs/{client.run(ask=True)['run_id']}"
    assert client.post(f"{route}/cancel").json()["approval"] is None
    client.post(f"{route}/resume")
    assert eventually(lambda: client.get(route).json()["approval"])["call_id"] == "call_1"


def test_a_query_that_would_be_ignored_is_refused(client, gemini, folder):
    gemini.script(WRITE, "Done.")
    route = f"/runs/{client.run()['run_id']}"
    for response, advice in [
        (client.post(f"{route}/undo?dry_run=true"), "a JSON body"),
        (client.get(f"{route}/events?after=2"), "Last-Event-ID"),
        (client.get("/runs?limit=1&page=2"), "limit and before"),
    ]:
        assert response.status_code == 422 and advice in response.json()["detail"][0]["msg"]
    assert (folder / "note.txt").exists()


def test_a_prefix_stands_for_a_runs_id(client, gemini, home):
    gemini.respond = lambda body: "Done."
    first = client.run()["run_id"]
    assert client.get(f"/runs/{first[:4]}").json()["run_id"] == first
    assert "first 4 or more" in client.get(f"/runs/{first[:3]}").json()["detail"]
    body, once = {"goal": "More", "continue_run": first[:12]}, {"Idempotency-Key": "k"}
    second, again = (client.post("/agent/run", json=body, headers=once).json() for _ in range(2))
    assert second == again and second["parent_run_id"] == first
    older = client.get("/runs", params={"before": second["run_id"][:12]}).json()["runs"]
    assert [run["run_id"] for run in older] == [first]
    with closing(sqlite3.connect(home / "journal.sqlite")) as db, db:
        db.execute("UPDATE runs SET id = ? WHERE id = ?", (first[:4] + "0" * 12, second["run_id"]))
    assert "fits several runs" in client.post(f"/runs/{first[:4]}/undo").text
