"""The service as a process: starting, stopping, being killed, and what it logs."""

import json
import re
import signal
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tallystick.settings import load_settings
from tests.doubles import gemini as double
from tests.doubles.gemini import call
from tests.server.serving import KEY, Client, Process, eventually, frames, stored, types, until

APPEND = call("write_file", file_path="log.txt", content="line\n", append=True)
UVICORN = ("uvicorn", "tallystick.server:app", "--port", "0")


def test_with_no_key_one_is_made_and_printed_as_a_link(tmp_path):
    with Process(tmp_path, env={"API_KEY": ""}) as service, Client(service.url) as wrong:
        key = re.search(rf"{service.url}/#key=([\w-]{{32,}})\n", service.stderr)[1]
        assert wrong.get("/runs").status_code == 401
        with Client(service.url, key) as client:
            assert client.get("/health").json()["model"] == "local"
            client.put("/agent/workspace/a.txt", content=b"a")
        service.process.send_signal(signal.SIGINT)
        assert service.process.wait(20) == 0
    assert (tmp_path / "workspace/a.txt").exists() and key not in str(service.log)


@pytest.mark.parametrize(
    ("args", "env", "cause"),
    [
        (["--host", "0.0.0.0"], {}, "set API_KEY or TALLY_API_KEYS"),
        (["-m", "gemini-3.8-flash"], {}, "needs a key"),
        (["--no-sandbox"], {"TALLY_API_KEYS": "ann:ann-key"}, "read the others' files"),
        (["-w", __file__], {}, "can't make the workspace"),
    ],
)
def test_it_refuses_to_start_wrongly(tally, args, env, cause):
    done = tally("serve", "--port", 0, *args, env=env)
    assert done.returncode == 2 and cause in done.stderr


def test_personal_mcp_servers_are_not_shared_out_unasked(tally):
    config = load_settings().default_mcp_config
    config.parent.mkdir(parents=True)
    config.write_text('{"mcpServers": {}}')
    done = tally("serve", "--port", 0, env={"TALLY_API_KEYS": "ann:ann-key"})
    assert done.returncode == 2 and "--mcp-config" in done.stderr


def test_a_port_in_use_is_named(tally):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = tally("serve", "--port", port := taken.getsockname()[1])
    assert done.returncode == 1 and f"can't listen on 127.0.0.1:{port}" in done.stderr


def test_under_uvicorn_a_wrong_setting_is_one_line(tmp_path):
    with Process(tmp_path, env={"TALLY_API_KEYS": "ann"}, command=UVICORN) as service:
        assert service.process.wait(50) != 0
    assert any("entry 1 of TALLY_API_KEYS" in line["message"] for line in service.log)
    assert "Traceback" not in service.stderr + str(service.log)


def test_a_killed_service_carries_its_runs_on_and_leaves_a_terminals_alone(hold, folder, tally):
    model = hold(APPEND, "Done.", at=1)
    command = [sys.executable, "-m", "tallystick", "From a terminal"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL) as terminal:
        model.reached()
        terminal.kill()
    with Process(folder.parent, "-w", folder) as service, Client(service.url) as client:
        run_id, paused = client.start(), client.run(ask=True)["run_id"]
        with client.following(run_id) as events:
            seen = until(events, "tool_result")
            service.process.kill()
    model.release()
    with Process(folder.parent, "-w", folder) as service, Client(service.url) as client:
        seen += client.events(run_id, seen[-1]["id"])
        assert client.get(f"/runs/{paused}").json()["status"] == "paused"
        assert (folder / "log.txt").read_text() == "line\n" * 2
        client.post(f"/runs/{paused}/approvals/call_1", json={"allow": True})
        assert client.ending(paused)["status"] == "completed"
    assert [event["id"] for event in stored(seen)] == list("123456")
    assert seen[-1]["content"] == "Done."
    errors = {run["goal"]: run["error"] for run in json.loads(tally("runs", "--json").stdout)}
    assert errors["From a terminal"] == "interrupted"


@pytest.mark.slow
def test_a_run_that_the_service_keeps_dying_of_fails_and_can_be_resumed(hold, folder, home):
    model = hold("Done.")
    # A clean stop is no death, and starts the count again.
    for count, number in enumerate([signal.SIGKILL] * 2 + [signal.SIGTERM] + [signal.SIGKILL] * 4):
        with Process(folder.parent, "-w", folder) as service, Client(service.url) as client:
            if not count:
                run_id = client.start()
            model.reached(count + 1)
            service.process.send_signal(number)
            service.process.wait()
    model.release()
    with Process(folder.parent, "-w", folder) as service, Client(service.url) as client:
        assert client.ending(run_id)["error"] == "worker_lost"
        client.post(f"/runs/{run_id}/resume")
        assert client.ending(run_id)["answer"] == "Done."
    assert not list((home / "restarts").iterdir())


@pytest.mark.parametrize("command", [("tallystick", "serve", "--port", "0"), UVICORN])
def test_sigterm_answers_every_client_and_leaves_the_runs_for_the_next_start(
    hold, folder, serve, command
):
    model = hold(APPEND, "Done.", at=1)
    service = Process(folder.parent, env={"AGENT_WORKSPACE": str(folder)}, command=command)
    with service, Client(service.url) as client, ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.post, "/agent/run", json={"goal": "Wait"})
        with (
            client.stream("POST", "/agent/stream", json={"goal": "Stream"}) as response,
            client.following(response.headers["x-run-id"]) as reconnecting,
        ):
            model.reached(2)
            service.process.terminate()
            ending, closed = list(frames(response))[-1], types(reconnecting)
        assert service.process.wait(20) == (-signal.SIGTERM if command is UVICORN else 0)
    assert (ending["type"], ending["message"], ending["id"]) == ("error", "service_stopping", None)
    assert closed[-1] == "tool_result"
    assert waiting.result().status_code == 503 and waiting.result().headers["retry-after"]
    assert "Traceback" not in service.stderr
    assert {line["level"] for line in service.log} == {"INFO"}
    model.release()
    client = serve()
    for run_id in (ending["run_id"], waiting.result().headers["x-run-id"]):
        assert client.ending(run_id)["answer"] == "Done."
    assert (folder / "log.txt").read_text() == "line\n" * 2


def test_the_log_is_json_with_the_runs_id_and_none_of_its_text(gemini, tmp_path):
    gemini.script(call("write_file", file_path="private.txt", content="private"), "A private one.")
    with Process(tmp_path, env={"LOG_LEVEL": "debug"}) as service, Client(service.url) as client:
        run_id = client.run(f"A private goal with {KEY}")["run_id"]
        client.get("/agent/workspace/private.txt")
        assert KEY not in client.get(f"/runs/{run_id}").text
    of_run = [line["message"] for line in service.log if line.get("run_id") == run_id]
    assert of_run == [
        "run started",
        *("model replied", "call finished", "model replied"),
        *("run stopped", "request", "request"),
    ]
    for secret in ("private", KEY, double.KEY):
        assert secret not in str(service.log) + service.stderr


def test_metrics_count_what_happened(client, gemini):
    gemini.script([call("calculate", expression="1"), call("made_up")], "Done.")
    client.get(f"/runs/{client.run()['run_id']}")
    lines = client.get("/metrics").text.splitlines()
    assert {
        'tally_runs_total{status="completed"} 1.0',
        'tally_tool_calls_total{outcome="ok",tool="calculate"} 1.0',
        'tally_tool_calls_total{outcome="error",tool="(refused)"} 1.0',
        'tally_tokens_total{direction="input"} 200.0',
        'tally_http_requests_total{method="GET",route="/runs/{run_id}",status="200"} 1.0',
        "tally_runs_in_flight 0.0",
    } <= set(lines)


def test_a_failing_journal_gives_503_and_loses_no_run_or_stream(client, hold, home, caplog):
    model = hold("Done.")
    run_id = client.start()
    with (
        client.following(run_id) as events,
        closing(sqlite3.connect(home / "journal.sqlite")) as db,
    ):
        seen = until(events, "run_started")
        model.reached()
        db.execute("ALTER TABLE runs RENAME TO away")
        model.release()
        health, refused = client.get("/health"), client.post("/runs", json={"goal": "x"})
        eventually(lambda: "waits for the journal" in caplog.text)
        db.execute("ALTER TABLE away RENAME TO runs")
        seen += events
    assert (health.status_code, health.json()["status"]) == (503, "unavailable")
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
    assert str(home) not in health.text + refused.text
    assert types(seen) == ["run_started", "thinking", "answer"]
    assert client.get("/health").status_code == 200


def test_health_notices_a_missing_workspace(client, folder):
    folder.rmdir()
    assert client.get("/health").json()["detail"] == "a workspace folder is gone"


def test_withdrawing_approvals_says_that_a_killed_run_was_interrupted(hold, folder):
    model = hold("Done.")
    with Process(folder.parent, "-w", folder) as service, Client(service.url) as client:
        with Process(folder.parent, "-w", folder) as other, Client(other.url) as its_client:
            route = f"/runs/{its_client.start()}"
            model.reached()
            assert "is running" in client.delete(f"{route}/approvals").text
            other.process.kill()
        assert "was interrupted" in client.delete(f"{route}/approvals").text
        client.post(f"{route}/cancel")
        assert client.delete(f"{route}/approvals").status_code == 204


def test_a_killed_run_that_was_undone_is_not_carried_on(hold, folder, tally):
    model = hold(APPEND, "Done.", at=1)
    with Process(folder.parent, "-w", folder) as service, Client(service.url) as client:
        run_id = client.start()
        model.reached()
        service.process.kill()
    model.release()
    assert tally("undo", run_id).returncode == 0
    with Process(folder.parent, "-w", folder) as service, Client(service.url) as client:
        ending = client.ending(run_id)
    assert (ending["error"], ending["answer"], ending["undone"]) == ("interrupted", None, True)
