"""Workers that die, freeze or stop, and a database that restarts."""

import pytest

from tests.cluster.rig import freeze, kill, thaw
from tests.cluster.test_services import APPEND, jobs
from tests.journal.server import PASSWORD, sql
from tests.server.serving import eventually, types, until

WHOLE = ["run_started", "thinking", "tool_call", "tool_result", "thinking", "answer"]


def kill_long_ago(rig, worker):
    """Spares a test the seconds that it takes to miss a worker."""
    kill(worker)
    sql(rig.url, "UPDATE procrastinate_workers SET last_heartbeat = now() - '1 min'::interval")


def test_a_killed_workers_run_is_taken_over(rig, serve, hold):
    model, client, worker = hold(APPEND, "Done.", at=1), serve(), rig.worker()
    with client.following(client.start()) as events:
        model.reached()
        kill_long_ago(rig, worker)
        rig.worker()
        seen = until(events, "retrying")
        model.release()
        assert types([*seen, *events]) == WHOLE
    assert (rig.workspace / "log").read_text() == "line\n"
    eventually(lambda: jobs(rig) == 0)


@pytest.mark.slow
def test_a_frozen_worker_adds_nothing_when_it_wakes_and_works_on(rig, serve, hold):
    model, client, frozen = hold(APPEND, "Done."), serve(), rig.worker(concurrency=1)
    run_id = client.start()
    model.reached()
    freeze(frozen)
    model.release()
    other = rig.worker()
    assert client.ending(run_id)["status"] == "completed"
    kill(other)
    sql(rig.url, "DELETE FROM procrastinate_workers")  # As after an hour.
    thaw(frozen)
    assert client.run()["status"] == "completed"
    assert types(client.events(run_id)) == WHOLE
    assert (rig.workspace / "log").read_text() == "line\n" * 2


def test_a_frozen_workers_run_can_be_cancelled(rig, serve, hold):
    model, client, worker = hold(APPEND, "Done."), serve(), rig.worker()
    run_id = client.start()
    model.reached()
    freeze(worker)
    model.release()
    assert client.post(f"/runs/{run_id}/cancel").json()["status"] == "cancelled"
    thaw(worker)
    eventually(lambda: jobs(rig) == 0)
    assert types(client.events(run_id)) == ["run_started", "error"]
    assert list(rig.workspace.iterdir()) == []


@pytest.mark.slow
def test_a_run_that_keeps_killing_workers_fails_and_its_neighbour_does_not(rig, serve, hold):
    model, client = hold("Done."), serve()
    runs = [client.start(), client.start()]
    for requests in (2, 4, 6, 7, 8, 9):  # After three times, the two are tried apart.
        worker = rig.worker()
        model.reached(requests)
        kill_long_ago(rig, worker)
    model.release()
    rig.worker()
    assert {client.ending(each)["error"] for each in runs} == {"worker_lost", None}
    assert model.waiting == 10


@pytest.mark.slow
def test_a_stopping_worker_hands_its_runs_back(rig, serve, hold):
    model, client, worker = hold("Done."), serve(), rig.worker()
    run_id = client.start()
    model.reached()
    worker.process.terminate()
    assert worker.process.wait(30) == 0
    assert sql(rig.url, "SELECT status::text FROM procrastinate_jobs") == [("todo",)]
    assert rig.value("SELECT count(*) FROM procrastinate_workers") == 0
    model.release()
    rig.worker()
    assert client.ending(run_id)["answer"] == "Done."


@pytest.mark.parametrize("mishap", ["fetched unawares", "deleted"])
@pytest.mark.slow
def test_a_run_whose_job_went_astray_is_queued_again(rig, serve, hold, mishap):
    model, client = hold("Done."), serve()
    rig.worker(concurrency=1)
    client.start()
    model.reached()
    run_id = client.start()
    astray = {
        "deleted": "DELETE FROM procrastinate_jobs",
        "fetched unawares": "UPDATE procrastinate_jobs"
        " SET status = 'doing', worker_id = (SELECT id FROM procrastinate_workers)",
    }
    sql(rig.url, f"{astray[mishap]} WHERE status = 'todo'")
    model.release()
    assert client.ending(run_id)["answer"] == "Done."
    eventually(lambda: jobs(rig) == 0)


def test_a_restart_of_the_database_loses_nothing(rig, serve, hold, postgres):
    model, client, worker = hold(APPEND, "Done."), serve(), rig.worker(concurrency=1)
    driven, queued = client.start(), client.start()
    model.reached()
    with client.following(driven) as events:
        seen = until(events, "run_started")
        postgres.stop()
        try:
            model.release()
            refused = [client.get("/health"), client.post("/runs", json={"goal": "Go"})]
            eventually(lambda: any("can't connect" in line["message"] for line in worker.log))
        finally:
            postgres.start()
        assert types([*seen, *events]) == WHOLE
    assert [(each.status_code, "Retry-After" in each.headers) for each in refused] == [
        (503, True)
    ] * 2
    assert client.get("/health").json()["status"] == "ok"
    assert client.ending(queued)["status"] == "completed"
    assert (rig.workspace / "log").read_text() == "line\n" * 2
    assert model.waiting == 2, "a reply that came during the outage was asked for again"
    assert PASSWORD not in f"{worker.log}{worker.stderr}{[each.text for each in refused]}"
