"""A real PostgreSQL of the tests' own, on a loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from importlib.util import find_spec
from pathlib import Path

PASSWORD = "correct-horse-battery"


def find_programs():
    """The folder of the newest `initdb`, or None where PostgreSQL or the extra is missing."""
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = max(debian, key=lambda path: float(path.parts[-3]), default=shutil.which("initdb"))
    return Path(initdb).parent if initdb and find_spec("procrastinate") else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class PostgresServer:
    """Use it in a `with` block. Unless `durable`, it survives its own crash but not a power cut."""

    def __init__(self, *, durable=False):
        self._programs = find_programs()
        self._durable = durable
        self._port = free_port()
        self._process = None

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="tally-postgres-"))
        self._as_user = {"cwd": self._folder}
        (self._folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self._as_user |= {"user": "nobody", "group": 65534, "extra_groups": []}
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, "nobody")
        options = "-D data -U tally -E UTF8 -A password --pwfile password --no-locale --no-sync"
        initdb = [self._programs / "initdb", *options.split()]
        subprocess.run(initdb, check=True, capture_output=True, **self._as_user)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        import psycopg

        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self._port), "-k", ""]
        command = [self._programs / "postgres", *options, *([] if self._durable else ["-F"])]
        with open(self._folder / "log", "ab") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_user)
        while self._process.poll() is None:
            try:
                return sql(self.url("postgres"), "SELECT")
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise RuntimeError((self._folder / "log").read_text())

    def stop(self):
        """As a crash would: with no checkpoint, and no goodbye to its clients."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    @property
    def pid(self):
        return self._process.pid

    def url(self, database):
        return f"postgresql://tally:{PASSWORD}@127.0.0.1:{self._port}/{database}"

    def new_database(self, options=""):
        name = f"test_{uuid.uuid4().hex}"
        sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)


def sql(url, query, *values):
    import psycopg

    with psycopg.connect(url, autocommit=True) as db:
        cursor = db.execute(query, values or None)
        return cursor.fetchall() if cursor.description else []
