"""Laying out a stored journal with its snapshots, as the release that wrote them left them.

In a store, the workspace's path is replaced by `WORKSPACE`, and its snapshots' folder by `ID`.
"""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing


def lay_out(source, home, folder):
    """Gives each run's events as they were written, oldest run first."""
    for file in (source / "workspace").iterdir():
        shutil.copyfile(file, folder / file.name).chmod(0o644)
    snapshots = shutil.copytree(source / "snapshots", home / "snapshots")
    (snapshots / "ID").rename(snapshots / hashlib.sha256(bytes(folder)).hexdigest()[:24])
    with closing(sqlite3.connect(home / "journal.sqlite")) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript(
            (source / "journal.sql").read_text("utf-8").replace("WORKSPACE", str(folder))
        )
        query = "SELECT id, body FROM runs JOIN events ON run = n ORDER BY n, seq"
        events = {}
        for run_id, body in db.execute(query):
            events.setdefault(run_id, []).append(json.loads(body))
    return events


def as_before(now, before):
    """`now` without the keys that have been added since."""
    if isinstance(before, dict):
        return {key: as_before(now[key], value) for key, value in before.items()}
    if isinstance(before, list):
        return [as_before(*pair) for pair in zip(now, before, strict=True)]
    return now
