"""Deleting runs, the quota, and uploads that stall."""

import socket
from urllib.parse import urlsplit

from tallystick.server import limits
from tests.doubles.gemini import call
from tests.server.serving import KEY


def test_a_run_is_deleted_unless_a_later_one_needs_it(client, gemini):
    gemini.respond = lambda body: "Done."
    first = client.run()["run_id"]
    second = client.run(continue_run=first)["run_id"]
    assert client.delete(f"/runs/{first}").status_code == 409
    assert [client.delete(f"/runs/{each}").status_code for each in (second, first)] == [204, 204]
    assert client.get(f"/runs/{first}").status_code == 404


def test_neither_an_upload_nor_a_script_passes_the_quota(serve, gemini, folder):
    client = serve({"TALLY_QUOTA_MB": "1"})
    assert client.put("/agent/workspace/a", content=bytes(700_000)).status_code == 201
    refused = client.put("/agent/workspace/b", content=bytes(700_000))
    assert refused.status_code == 507 and "quota of 1 MB" in refused.text
    gemini.script(
        call("run_command", command="cp a b"), call("run_command", command="mv a c"), "Done."
    )
    copied, moved = client.run()["steps"]
    assert "past its quota" in copied["result"] and not moved["is_error"]
    assert [path.name for path in folder.iterdir()] == ["c"]


def test_an_upload_that_stalls_is_closed(client, folder, monkeypatch):
    monkeypatch.setattr(limits, "STALLED_BODY_SECONDS", 0.2)
    address = urlsplit(client.url)
    head = f"PUT /agent/workspace/a HTTP/1.1\r\nHost: {address.netloc}\r\nX-API-Key: {KEY}\r\n"
    with socket.create_connection((address.hostname, address.port), timeout=20) as connection:
        connection.sendall(f"{head}Content-Length: 100\r\n\r\nhalf".encode())
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 408")
    assert not list(folder.iterdir())
