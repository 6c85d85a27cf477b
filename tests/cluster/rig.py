"""Real services and workers, each a process, on one database and one workspace."""

import os
import signal
from contextlib import ExitStack

from tests.journal.server import sql
from tests.server.serving import Process, eventually


class Rig(ExitStack):
    """Use it in a `with` block. `folder` takes the logs; `env` adds to the environment."""

    def __init__(self, url, folder, env=None):
        super().__init__()
        self.url = url
        self.folder = folder
        self.workspace = folder / "workspace"
        self.processes = []
        self._env = {"TALLY_DATABASE_URL": url, "TALLY_HOME": str(folder / "home"), **(env or {})}

    def service(self, port=0, **env):
        return self._start("serve", "--port", port, "-w", self.workspace, env=env)

    def worker(self, concurrency=4, *flags, **env):
        return self._start("worker", "--concurrency", concurrency, *flags, env=env)

    def wait_for_workers(self, count):
        live = "SELECT count(*) FROM procrastinate_workers"
        eventually(
            lambda: self.value("SELECT to_regclass('tally_runs')") and self.value(live) >= count
        )

    def value(self, query, *values):
        return sql(self.url, query, *values)[0][0]

    def connections(self):
        return self.value(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE application_name = 'tallystick' AND datname = current_database()"
        )

    def _start(self, *args, env):
        started = Process(self.folder, *args, env=self._env | env, command=("tallystick",))
        self.processes.append(self.enter_context(started))
        self.callback(thaw, started)
        return started


def freeze(started):
    started.process.send_signal(signal.SIGSTOP)
    os.waitpid(started.process.pid, os.WUNTRACED)


def thaw(started):
    started.process.send_signal(signal.SIGCONT)


def kill(started):
    started.process.kill()
    started.process.wait()
