"""The real service on a loopback port, in a thread or a process, and a client for it."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx2
import uvicorn
from msgspec.structs import replace

from tallystick.server.application import create_app
from tallystick.server.startup import default_options, open_service
from tallystick.server.users import Users
from tallystick.settings import load_settings

KEY = "a-service-key-0123"


def eventually(condition, seconds=50):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def frames(response):
    """A stream's payloads, each with its `id`. A heartbeat is `{"type": "heartbeat"}`."""
    fields = {}
    for line in response.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
            continue
        if "data" in fields:
            payload = json.loads(fields["data"])
            assert payload["type"] == fields["event"]
            yield payload | {"id": fields.get("id")}
        else:
            yield {"type": "heartbeat", "id": None}
        fields = {}


def stored(events):
    return [event for event in events if event["id"]]


def types(events):
    return [event["type"] for event in stored(events)]


def until(events, kind):
    """Takes events up to the first of this type."""
    taken = []
    for event in events:
        taken.append(event)
        if event["type"] == kind:
            return taken
    raise AssertionError(f"no {kind} in {taken}")


class Client(httpx2.Client):
    def __init__(self, url, key=KEY):
        headers = {"X-API-Key": key} if key else {}
        super().__init__(base_url=url, headers=headers, timeout=50, trust_env=False, verify=False)
        self.url = url

    def run(self, goal="Do it", **fields):
        response = self.post("/agent/run", json={"goal": goal, **fields})
        assert response.status_code == 200, response.text
        return response.json()

    def start(self, goal="Do it", **fields):
        response = self.post("/runs", json={"goal": goal, **fields})
        assert response.status_code == 202, response.text
        return response.json()["run_id"]

    @contextmanager
    def following(self, run_id, after=None):
        headers = {} if after is None else {"Last-Event-ID": str(after)}
        with self.stream("GET", f"/runs/{run_id}/events", headers=headers) as response:
            assert response.status_code == 200
            yield frames(response)

    def events(self, run_id, after=None):
        with self.following(run_id, after) as events:
            return list(events)

    def ending(self, run_id):
        return self.events(run_id)[-1]["run"]


@contextmanager
def in_thread(workspace, environment=None, **options):
    """Gives the address."""
    settings = load_settings({**os.environ, "API_KEY": KEY, **(environment or {})})
    users, options = Users(settings, workspace), replace(default_options(settings), **options)
    app = create_app(lambda: open_service(settings, users, options))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            eventually(lambda: server.started or not thread.is_alive())
            assert server.started
            yield url
        finally:
            server.should_exit = True
            thread.join(50)


class Process:
    """`tally serve`, or another command that serves. Its output goes to files in `folder`."""

    def __init__(self, folder, *args, env=None, command=("tallystick", "serve", "--port", "0")):
        name = os.urandom(4).hex()
        self._out, self._err = folder / f"{name}.out", folder / f"{name}.err"
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self.process = subprocess.Popen(
                [sys.executable, "-m", *command, *map(str, args)],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                cwd=folder,
                env={**os.environ, "API_KEY": KEY, **(env or {})},
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()

    @property
    def stderr(self):
        return self._err.read_text()

    @property
    def log(self):
        return [json.loads(line) for line in self._out.read_text().split("\n")[:-1]]

    @property
    def url(self):
        def announced():
            assert self.process.poll() is None, self.stderr
            return re.search(r"(http://127.0.0.1:\d+).*\n", self.stderr + self._out.read_text())

        return eventually(announced)[1]
