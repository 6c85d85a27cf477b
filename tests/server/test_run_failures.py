"""Whatever befalls a run, it ends, and its readers are told."""

from concurrent.futures import ThreadPoolExecutor

from tallystick.core.events import Options
from tallystick.dispatch.in_process import open_in_process
from tallystick.runtime.runs import open_runs
from tallystick.settings import load_settings
from tests.doubles.gemini import call
from tests.local import tiny
from tests.server.serving import Client, frames, in_thread, until

SCRIPT = call("run_python_file", file_path="script.py")


class BuggyModel:
    name, context_tokens, sees = "buggy", 100_000, False

    async def reply(self, request, notify):
        raise ZeroDivisionError("an inner detail")


async def test_a_bug_fails_its_run_and_frees_its_place(folder, caplog):
    async with (
        open_runs(load_settings(), models=[BuggyModel()]) as runs,
        open_in_process(runs, {}, lambda state, item: None) as dispatch,
    ):
        started = await runs.prepare("Go", folder, Options(model="buggy"))
        for _ in range(2):
            run_id = await dispatch.submit(started, idempotency_key=None, limit=1)
            await dispatch.drain(50)
            stopped = (await runs.state(run_id)).stopped
            assert (stopped.status, stopped.error) == ("failed", "internal_error")
    assert "an inner detail" in caplog.text and "an inner detail" not in stopped.error_message


def test_a_run_whose_model_has_lost_its_key_fails_at_the_next_start(hold, folder):
    model = hold("Never sent.")
    with in_thread(folder) as url, Client(url) as client:
        run_id = client.start()
        model.reached()
    with in_thread(folder, {"GEMINI_API_KEY": ""}) as url, Client(url) as client:
        ending = client.ending(run_id)
    assert ending["error"] == "cannot_run" and "GEMINI_API_KEY" in ending["error_message"]


def test_a_stream_hears_of_a_decision_made_in_a_terminal(client, gemini, tally):
    gemini.script(call("write_file", file_path="a.txt", content="a"), "Done.")
    run_id = client.run(ask=True)["run_id"]
    with client.following(run_id) as events:
        until(events, "run_stopped")
        assert tally("resume", run_id, "--approve").returncode == 0
        assert until(events, "answer")[-1]["content"] == "Done."


def test_a_stream_ends_when_its_run_is_deleted(client, gemini, tally):
    gemini.script(call("write_file", file_path="a.txt", content="a"))
    with client.stream("POST", "/agent/stream", json={"goal": "Write", "ask": True}) as response:
        events = frames(response)
        run_id = until(events, "run_stopped")[-1]["run_id"]
        assert tally("runs", "--delete", run_id).returncode == 0
        assert until(events, "error")[-1]["message"] == "run_deleted"


def test_with_no_sandbox_no_user_can_approve_a_script_that_could_read_the_others(
    serve, gemini, monkeypatch, folder
):
    monkeypatch.setenv("TALLY_SANDBOX", "none")
    client = serve({"TALLY_API_KEYS": "ann:ann-key-0123456789"})
    client.put("/agent/workspace/script.py", content=b"open('ran', 'w')")
    gemini.script(SCRIPT, "Refused.", SCRIPT, "Denied.")
    assert "was not run" in client.run()["steps"][0]["result"]
    run_id = client.run(ask=True)["run_id"]
    route = f"/runs/{run_id}/approvals/call_1"
    refused = client.post(route, json={"allow": True})
    assert refused.status_code == 403 and "no sandbox" in refused.json()["detail"]
    client.post(route, json={"allow": False})
    assert client.ending(run_id)["answer"] == "Denied." and not list(folder.rglob("ran"))


def test_a_script_that_ran_unconfined_is_noted_for_the_page(serve, gemini):
    client = serve(no_sandbox=True)
    client.put("/agent/workspace/script.py", content=b"pass")
    gemini.script(SCRIPT, "Done.")
    (note,) = client.get(f"/runs/{client.run()['run_id']}/answer").json()["notes"]
    assert "ran unconfined" in note


def test_requests_for_the_embedded_model_queue(serve, tmp_path):
    file = tiny.build(tmp_path / "model", tiny.chain(" I know.\n", "Answer:", " Hello."))
    client = serve(model=f"local:{file}")
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(client.run, ["Hi"] * 4))
    assert [result["answer"].split()[-1] for result in results] == ["Hello."] * 4
    assert client.get("/health").json()["model"] == "local:tiny.gguf"
