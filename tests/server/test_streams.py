"""A run belongs to the service: connections come and go, and lose nothing."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tallystick.core.model import Notice, TextDelta
from tallystick.dispatch.feeds import MAX_UNREAD_LIVE_EVENTS, Feeds
from tests.doubles.gemini import call, chunk, stream
from tests.server.serving import KEY, eventually, frames, stored, types, until

ADD = call("calculate", expression="1 + 1")
WHOLE_RUN = ["run_started", "thinking", "tool_call", "tool_result", "thinking", "answer"]


def test_a_client_that_drops_gets_the_rest_and_nothing_twice(client, hold):
    model = hold(ADD, "It is 2.", at=1)
    with client.stream("POST", "/agent/stream", json={"goal": "Add"}) as response:
        seen = until(frames(response), "tool_call")
    model.reached()
    with client.following(seen[0]["run_id"], seen[-1]["id"]) as events:
        model.release()
        seen += events
    assert types(seen) == WHOLE_RUN
    assert [event["id"] for event in stored(seen)] == list("123456")
    assert seen[-1]["run"]["status"] == "completed"


def test_a_run_ends_though_nobody_waits_for_it(client, hold, folder):
    model = hold(call("write_file", file_path="a.txt", content="a"), "Done.")
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(request("/agent/run", b'{"goal": "Write"}'))
        model.reached()
    model.release()
    eventually(lambda: client.get("/runs").json()["runs"][0]["status"] == "completed")
    assert (folder / "a.txt").read_text() == "a"


def test_every_last_event_id_gives_exactly_what_follows_it(client, gemini):
    gemini.script(ADD, "It is 2.")
    run_id = client.run()["run_id"]
    everything = client.events(run_id)
    assert types(everything) == WHOLE_RUN
    for after in range(len(everything) + 1):
        assert client.events(run_id, after) == everything[after:]


@pytest.mark.parametrize(("last", "status"), [("4", 409), ("-1", 422), ("1" * 30, 422)])
def test_a_last_event_id_that_the_run_never_gave_is_refused(client, gemini, last, status):
    gemini.script("Hello.")
    route = f"/runs/{client.run()['run_id']}/events"
    response = client.get(route, headers={"Last-Event-ID": last})
    assert response.status_code == status and "Last-Event-ID" in response.text


def test_readers_of_one_run_hear_the_same_with_live_text_in_its_place(client, hold):
    pieces = [f"word{'s' * (n % 7)} " for n in range(3000)]
    model = hold(stream(*(chunk({"text": piece}) for piece in pieces), chunk(finish="STOP")))
    run_id = client.start()
    with client.following(run_id) as one, client.following(run_id) as other:
        until(one, "run_started"), until(other, "run_started")
        model.release()
        heard = list(one), list(other)
    for *deltas, thinking, answer in heard:
        assert "".join(delta.get("text", "") for delta in deltas) == "".join(pieces)
        assert not stored(deltas) and types([thinking, answer]) == ["thinking", "answer"]
    assert stored(heard[0]) == stored(heard[1])


def test_text_stays_on_one_data_line(client, gemini):
    text = "a\n\ndata: b\r\nevent: answer\u2028c\x85d\u2029é😀"
    gemini.script(text)
    response = client.post("/agent/stream", json={"goal": text})
    assert response.text.splitlines() == response.text.split("\n")[:-1]
    events = list(frames(response))
    assert events[0]["goal"] == events[-1]["content"] == text


def test_a_quiet_stream_has_heartbeats(client, hold):
    hold("Never sent.")
    with client.following(client.start()) as events:
        assert types(until(events, "heartbeat")) == ["run_started"]


def test_a_reader_that_takes_nothing_holds_up_no_run_and_no_other_reader(client, gemini, folder):
    big = [call("write_file", file_path=f"{n}.bin", content="x" * 3_000_000) for n in range(4)]
    gemini.script(big, "Done.", "Hello.")
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect((client.base_url.host, client.base_url.port))
        stalled.sendall(request("/agent/stream", b'{"goal": "Write"}'))
        (run,) = eventually(lambda: client.get("/runs").json()["runs"])
        assert client.get(f"/runs/{run['run_id']}/events").text.count("event: tool_result") == 4
        assert client.run()["answer"] == "Hello."
        assert "tally_open_streams 1.0" in client.get("/metrics").text
    eventually(lambda: "tally_open_streams 0.0" in client.get("/metrics").text)


def test_what_waits_for_a_stalled_reader_is_bounded():
    feeds = Feeds()
    with feeds.follow("run") as feed:
        for n in range(50_000):
            feeds.live("run", 1, TextDelta("x" * 100) if n % 1000 else Notice("Loading"))
            feeds.stored("run")
        assert len(feed.live) <= MAX_UNREAD_LIVE_EVENTS
        assert sum(len(getattr(event, "text", "")) for _, event in feed.live) < 2 * 2**20


def test_a_late_reader_hears_the_notice_that_still_stands():
    feeds, loading = Feeds(), Notice("Loading", 0.5)
    feeds.live("run", 1, Notice("Loading", 0.0))
    feeds.live("run", 1, loading)
    with feeds.follow("run") as feed:
        assert list(feed.live) == [(1, loading)]
    feeds.stored("run")
    with feeds.follow("run") as feed:
        assert not feed.live


def test_concurrent_streams_each_get_their_own_run(client, gemini):
    gemini.respond = lambda body: body["contents"][0]["parts"][0]["text"]

    def echo(goal):
        return list(frames(client.post("/agent/stream", json={"goal": goal})))

    goals = [f"goal {letter}" for letter in "abcdefghijklmnopqrst"]
    with ThreadPoolExecutor(len(goals)) as pool:
        streams = list(pool.map(echo, goals))
    assert [events[-1]["content"] for events in streams] == goals
    assert all(len({event["run_id"] for event in stored(events)}) == 1 for events in streams)


def request(path, body):
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nX-API-Key: {KEY}\r\nContent-Length: {len(body)}"
    return f"{head}\r\nContent-Type: application/json\r\n\r\n".encode() + body
