"""What holds across processes while none of them fails."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.request import urlopen

from tests.doubles.gemini import call
from tests.journal.server import free_port, sql
from tests.server.serving import Client, eventually, stored, types, until

APPEND = call("write_file", file_path="log", content="line\n", append=True)


def jobs(rig):
    return rig.value("SELECT count(*) FROM procrastinate_jobs")


def test_any_service_streams_a_run_with_its_live_text(rig, serve, hold):
    answer = "Ünï\0 🙂 " * 2000 + "end."
    model, one, other = hold(APPEND, answer, at=1), serve(), serve()
    rig.worker()
    run_id = one.start()
    with other.following(run_id) as events:
        seen = until(events, "tool_result")
        model.release()
        seen += events
    assert types(seen) == [
        "run_started",
        "thinking",
        "tool_call",
        "tool_result",
        "thinking",
        "answer",
    ]
    assert "".join(each["text"] for each in seen if each["type"] == "text_delta") == answer
    assert one.events(run_id, after=3) == stored(seen)[3:]
    assert other.post(f"/runs/{run_id}/undo").json()["restored"][0]["path"] == "log"
    assert list(rig.workspace.iterdir()) == []
    eventually(lambda: jobs(rig) == 0)


def test_a_worker_serves_its_own_metrics(rig, serve, hold):
    hold(APPEND, "Done.", at=None)
    service, port = serve(), free_port()
    rig.worker(4, "--metrics-port", port)
    service.run()

    def metrics():
        return urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()

    eventually(lambda: "tally_runs_in_flight 0.0" in metrics())
    assert 'tally_runs_total{status="completed"} 1.0' in metrics()
    assert 'tally_tool_calls_total{outcome="ok",tool="write_file"} 1.0' in metrics()


def test_a_run_that_waits_for_approval_holds_no_worker(rig, serve, hold):
    hold(APPEND, "Done.", at=None)
    one, other = serve(TALLY_MAX_RUNS="1"), serve()
    rig.worker(concurrency=1)
    first, second = one.run(ask=True), one.run(ask=True)
    assert first["status"] == second["status"] == "paused"
    eventually(lambda: jobs(rig) == 0)
    approval = f"/runs/{first['run_id']}/approvals/call_1"
    with ThreadPoolExecutor() as threads:
        replies = threads.map(lambda each: each.post(approval, json={"allow": True}), (one, other))
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    assert one.ending(first["run_id"])["status"] == "completed"
    assert other.post(f"/runs/{second['run_id']}/cancel").json()["status"] == "cancelled"
    assert (rig.workspace / "log").read_text() == "line\n"


def test_cancelling_frees_the_worker_and_the_run_can_be_resumed(rig, serve, hold):
    model, one, other = hold("Done."), serve(), serve()
    worker = rig.worker(concurrency=1)
    driven, queued = one.start(), one.start()
    model.reached()
    for run_id in (queued, driven):
        with one.following(run_id) as events:
            assert other.post(f"/runs/{run_id}/cancel").json()["status"] == "cancelled"
            assert types(events) == ["run_started", "error"]
    eventually(lambda: jobs(rig) == 0)
    assert model.waiting == 1
    model.release()
    assert other.post(f"/runs/{driven}/resume").status_code == 200
    assert one.ending(driven)["answer"] == "Done."
    assert {line["level"] for line in worker.log} == {"INFO"}


def test_a_keys_limit_and_idempotency_hold_across_services(rig, serve):
    clients = [serve(TALLY_MAX_RUNS="3") for _ in range(2)]

    def post(n, **headers):
        return clients[n % 2].post("/runs", json={"goal": "Go"}, headers=headers)

    with ThreadPoolExecutor(8) as threads:
        same = list(threads.map(lambda n: post(n, **{"Idempotency-Key": "k"}), range(8)))
        codes = sorted(reply.status_code for reply in threads.map(post, range(8)))
    (run_id,) = {reply.json()["run_id"] for reply in same}
    assert codes == [202] * 2 + [429] * 6
    assert rig.value("SELECT count(*) FROM tally_runs") == jobs(rig) == 3

    clients[0].post(f"/runs/{run_id}/cancel")
    assert post(0).status_code == 202
    assert clients[1].post(f"/runs/{run_id}/resume").status_code == 429
    assert clients[1].get(f"/runs/{run_id}").json()["status"] == "cancelled"


def test_a_run_whose_job_cannot_be_stored_is_not_stored(rig, serve):
    client = serve()
    sql(rig.url, "ALTER TABLE procrastinate_jobs ADD CHECK (false)")
    assert client.post("/runs", json={"goal": "Go"}).status_code == 503
    assert client.get("/runs").json()["runs"] == []


def test_streams_share_connections(rig, serve):
    client = serve()
    run_id = client.start()
    with ExitStack() as stack:
        streams = [stack.enter_context(client.following(run_id)) for _ in range(40)]
        assert {next(events)["type"] for events in streams} == {"run_started"}
        assert rig.connections() <= 6
        client.post(f"/runs/{run_id}/cancel")
        assert {types(events)[-1] for events in streams} == {"error"}


def test_named_users_do_not_get_a_workers_own_mcp_servers(rig, serve, tmp_path):
    (tmp_path / "tallystick").mkdir()
    (tmp_path / "tallystick/mcp.json").write_text('{"mcpServers": {}}')
    rig.worker(XDG_CONFIG_HOME=str(tmp_path))
    with Client(serve(TALLY_API_KEYS="ann:anns-own-key").url, "anns-own-key") as ann:
        assert "default mcp.json" in ann.run()["error_message"]


WAITING = """import os, time
open("out.txt", "w").write(open("in.txt").read())
while os.path.exists("wait"):
    time.sleep(0.05)
"""
RUN_WAITING = call("run_python_file", file_path="job.py")


def test_a_run_that_is_cancelled_in_a_script_ends_with_the_scripts_changes(rig, serve, hold):
    hold(RUN_WAITING, "Done.", at=None)
    service, other = serve(), serve()
    rig.worker()
    for name, text in {"job.py": WAITING, "in.txt": "May", "wait": ""}.items():
        (rig.workspace / name).write_text(text)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(service.run)
        eventually((rig.workspace / "out.txt").exists)
        run_id = other.get("/runs").json()["runs"][0]["run_id"]
        other.post(f"/runs/{run_id}/cancel")
    created = [{"path": "out.txt", "kind": "created"}]
    assert running.result()["changes"] == other.ending(run_id)["changes"] == created


def test_a_cancelled_refresh_is_taken_back_and_not_begun_again(rig, serve, hold):
    hold(RUN_WAITING, "Done.", at=None)
    one, other = serve(), serve()
    rig.worker()
    for name, text in {"job.py": WAITING, "in.txt": "May"}.items():
        (rig.workspace / name).write_text(text)
    first, out = one.run()["run_id"], rig.workspace / "out.txt"
    (rig.workspace / "in.txt").write_text("June")
    (rig.workspace / "wait").touch()
    with ThreadPoolExecutor() as threads:
        refreshing = threads.submit(one.post, f"/runs/{first}/refresh")
        eventually(lambda: out.read_text() == "June")
        refresh = other.get("/runs").json()["runs"][0]["run_id"]
        assert other.post(f"/runs/{refresh}/cancel").json()["status"] == "cancelled"
        (rig.workspace / "wait").unlink()
    result = refreshing.result().json()
    assert (result["run_id"], result["status"], result["undone"]) == (refresh, "cancelled", True)
    assert out.read_text() == "May"
